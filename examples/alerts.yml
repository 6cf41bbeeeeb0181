# Prometheus alert rules for `cachectl sync --listen ...`, scraped as the job cachectl.
groups:
  - name: cachectl
    rules:
      - alert: CachectlDown
        expr: up{job="cachectl"} == 0
        for: 2m
        annotations:
          summary: cachectl is not running, so changed rows stay wrong until their keys expire.
      # The one to page on. If a full scan of a cache takes longer than a minute, raise the 60.
      - alert: CachectlBehind
        expr: cachectl_behind_seconds > 60
        for: 1m
        annotations:
          summary: Keys of {{ $labels.cache }} have been wrong for over a minute. See cachectl's log.
      - alert: CachectlFeedDown
        expr: cachectl_feed_up == 0
        for: 5m
        annotations:
          summary: Changes to {{ $labels.cache }} cannot be read. See cachectl's log.
      # Only a cache under --on-change expire or delete can miss changes.
      - alert: CachectlMissedChanges
        expr: increase(cachectl_missed_total[30m]) > 0
        annotations:
          summary: Changes to {{ $labels.cache }} were missed, so keys may be wrong until they expire.
      # This suits --every 10m. A service that makes no full scans does not have the metric.
      - alert: CachectlPassOverdue
        expr: time() - (cachectl_last_pass_timestamp_seconds > 0) > 1800
        for: 5m
        annotations:
          summary: A cache has had no full scan for 30 minutes. See cachectl's log.
      - alert: CachectlDrift
        expr: increase(cachectl_drift_total[1h]) > 0
        annotations:
          summary: A full scan found wrong keys for which no change was reported. Something else writes or evicts them.
