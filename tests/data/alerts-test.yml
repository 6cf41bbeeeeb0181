# promtool's tests of examples/alerts.yml, with a sample each minute. Each case lists every alert that
# fires at one moment, so the others are shown to be silent.
rule_files: [../../examples/alerts.yml]
tests:
  - name: a short fault and a restart
    interval: 1m
    input_series:
      - { series: 'up{job="cachectl"}', values: 1x9 0 1x50 }
      - { series: 'cachectl_behind_seconds{cache="shop"}', values: 0x19 45 0x40 }
      - { series: 'cachectl_feed_up{cache="shop"}', values: 1x19 0 1x40 }
      - { series: 'cachectl_missed_total{cache="shop"}', values: 0x60 }
      - { series: 'cachectl_last_pass_timestamp_seconds', values: 1+60x60 }
      - { series: 'cachectl_drift_total', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples: []
  - name: no passes, as under --on-change delete
    interval: 1m
    input_series:
      - { series: 'up{job="cachectl"}', values: 1x60 }
      - { series: 'cachectl_behind_seconds{cache="shop"}', values: 0x60 }
      - { series: 'cachectl_feed_up{cache="shop"}', values: 1x60 }
      - { series: 'cachectl_missed_total{cache="shop"}', values: 0x60 }
      - { series: 'cachectl_drift_total', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples: []
  - name: the process is gone
    interval: 1m
    input_series:
      - { series: 'up{job="cachectl"}', values: 1x9 0x10 1x40 }
      - { series: 'cachectl_behind_seconds{cache="shop"}', values: 0x60 }
      - { series: 'cachectl_feed_up{cache="shop"}', values: 1x60 }
      - { series: 'cachectl_missed_total{cache="shop"}', values: 0x60 }
      - { series: 'cachectl_last_pass_timestamp_seconds', values: 1+60x60 }
      - { series: 'cachectl_drift_total', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 13m
        exp_samples: [{ labels: '{alertname="CachectlDown"}', value: 1 }]
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 22m
        exp_samples: []
  - name: keys cannot be written
    interval: 1m
    input_series:
      - { series: 'up{job="cachectl"}', values: 1x60 }
      - { series: 'cachectl_behind_seconds{cache="shop"}', values: 0x9 30+60x5 0x44 }
      - { series: 'cachectl_feed_up{cache="shop"}', values: 1x60 }
      - { series: 'cachectl_missed_total{cache="shop"}', values: 0x60 }
      - { series: 'cachectl_last_pass_timestamp_seconds', values: 1+60x60 }
      - { series: 'cachectl_drift_total', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples: [{ labels: '{alertname="CachectlBehind"}', value: 1 }]
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 17m
        exp_samples: []
  - name: passes stand in for the feed
    interval: 1m
    input_series:
      - { series: 'up{job="cachectl"}', values: 1x60 }
      - { series: 'cachectl_behind_seconds{cache="shop"}', values: 0x9 4x10 0x40 }
      - { series: 'cachectl_feed_up{cache="shop"}', values: 1x9 0x10 1x40 }
      - { series: 'cachectl_missed_total{cache="shop"}', values: 0x60 }
      - { series: 'cachectl_last_pass_timestamp_seconds', values: 1+60x60 }
      - { series: 'cachectl_drift_total', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 16m
        exp_samples: [{ labels: '{alertname="CachectlFeedDown"}', value: 1 }]
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 22m
        exp_samples: []
  - name: a cache with no passes misses a change
    interval: 1m
    input_series:
      - { series: 'up{job="cachectl"}', values: 1x60 }
      - { series: 'cachectl_behind_seconds{cache="shop"}', values: 0x60 }
      - { series: 'cachectl_feed_up{cache="shop"}', values: 1x60 }
      - { series: 'cachectl_missed_total{cache="shop"}', values: 0x9 1x50 }
      - { series: 'cachectl_drift_total', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{ labels: '{alertname="CachectlMissedChanges"}', value: 1 }]
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples: []
  - name: a pass does not end
    interval: 1m
    input_series:
      - { series: 'up{job="cachectl"}', values: 1x60 }
      - { series: 'cachectl_behind_seconds{cache="shop"}', values: 0x60 }
      - { series: 'cachectl_feed_up{cache="shop"}', values: 1x60 }
      - { series: 'cachectl_missed_total{cache="shop"}', values: 0x60 }
      - { series: 'cachectl_last_pass_timestamp_seconds', values: 1x39 2400+60x20 }
      - { series: 'cachectl_drift_total', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 38m
        exp_samples: [{ labels: '{alertname="CachectlPassOverdue"}', value: 1 }]
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 41m
        exp_samples: []
  - name: something else writes the keys
    interval: 1m
    input_series:
      - { series: 'up{job="cachectl"}', values: 1x60 }
      - { series: 'cachectl_behind_seconds{cache="shop"}', values: 0x60 }
      - { series: 'cachectl_feed_up{cache="shop"}', values: 1x60 }
      - { series: 'cachectl_missed_total{cache="shop"}', values: 0x60 }
      - { series: 'cachectl_last_pass_timestamp_seconds', values: 1+60x60 }
      - { series: 'cachectl_drift_total', values: 0x9 3x50 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{ labels: '{alertname="CachectlDrift"}', value: 1 }]
