# Prometheus alert rules for `cachectl sync --every 10m --listen ...`, scraped as the job cachectl.
groups:
  - name: cachectl
    rules:
      - alert: CachectlDown
        expr: up{job="cachectl"} == 0
        for: 2m
        annotations:
          summary: cachectl is not running, so changed rows stay wrong until their keys expire.
      - alert: CachectlPassOverdue
        expr: time() - cachectl_last_pass_timestamp_seconds > 1800
        for: 5m
        annotations:
          summary: No pass has got through for 30 minutes. Its log says why.
      - alert: CachectlKeysFailing
        expr: sum by (cache) (increase(cachectl_keys_total{outcome=~"failed|refused"}[30m])) > 0
        for: 15m
        annotations:
          summary: Keys of {{ $labels.cache }} cannot be reloaded. The log names them.
      - alert: CachectlLagging
        expr: histogram_quantile(0.99, sum by (le) (rate(cachectl_lag_seconds_bucket[5m]))) > 5
        for: 5m
        annotations:
          summary: Changes take over 5 seconds to reach the cache.
      - alert: CachectlDrift
        expr: increase(cachectl_drift_total[1h]) > 0
        annotations:
          summary: A pass found wrong keys that no change had announced. Something else writes or evicts them.
