# A GitHub Actions workflow that holds a launch until the cache is warm and right. Put it in
# .github/workflows/, with cachectl.toml at the repository's root. Its runner must reach Redis and
# the database, and have cachectl installed.
name: Verify the cache
on:
  workflow_call:
    secrets:
      CACHECTL_URL: { required: true }
      CACHECTL_SQL_URL: { required: true }
  workflow_dispatch:
permissions:
  contents: read
jobs:
  verify:
    runs-on: self-hosted
    timeout-minutes: 10
    env:
      CACHECTL_URL: ${{ secrets.CACHECTL_URL }}
      CACHECTL_SQL_URL: ${{ secrets.CACHECTL_SQL_URL }}
    steps:
      - uses: actions/checkout@v4
      - name: Every row is cached, equal, and fresh for 20 minutes
        run: cachectl verify --compare-data --fresh-for 20m --min-rows 10
      - name: No value is unreadable, and no lock is stuck
        run: cachectl inspect --summary --fail-on malformed,plain,stuck-lock
