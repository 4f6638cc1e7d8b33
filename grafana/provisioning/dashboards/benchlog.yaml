apiVersion: 1
providers:
  - name: benchlog
    folder: benchlog
    type: file
    options:
      path: /var/lib/grafana/dashboards/benchlog
