# Grafana fills in the three variables from its environment.
apiVersion: 1
datasources:
  - name: benchlog
    uid: benchlog
    type: grafana-postgresql-datasource
    url: $BENCHLOG_ADDRESS
    user: benchlog_grafana
    secureJsonData:
      password: $BENCHLOG_PASSWORD
    jsonData:
      database: $BENCHLOG_DATABASE
      sslmode: require
      postgresVersion: 1500
      maxOpenConns: 8
      maxIdleConns: 8
