-- The report's text. test/shell/charts.sh draws it.
SELECT alike(benchlog_report(), '%The store is empty.%', 'an empty store says so');
