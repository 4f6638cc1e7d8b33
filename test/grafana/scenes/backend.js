// Stands in for the server's half of Grafana's PostgreSQL data source. Each database is a data source.
import pg from "pg";

const { BOOL, FLOAT8, INT4, INT8, TEXT, TIMESTAMPTZ } = pg.types.builtins;
const TYPES = {
  [BOOL]: "boolean", [FLOAT8]: "number", [INT4]: "number", [INT8]: "number", [TEXT]: "string", [TIMESTAMPTZ]: "time",
};
const pools = new Map();

function expandMacros(sql, from, to) {
  return sql.replace(/\$(?:__)?(\w+)\(([^)]*)\)/g, (call, name, column) => {
    if (name !== "timeFilter") throw new Error(`unknown macro ${call}`);
    return `${column} BETWEEN '${from}' AND '${to}'`;
  });
}

function toFields({ fields, rows }) {
  return fields.map(({ name, dataTypeID }) => {
    const type = TYPES[dataTypeID];
    if (!type) throw new Error(`the column ${name} has a type that not every Grafana reads`);
    const isNumeric = type === "number" || type === "time";
    return { name, type, values: rows.map((row) => (isNumeric && row[name] !== null ? Number(row[name]) : row[name])) };
  });
}

// The columns time, metric and value become a field for each metric.
function pivot([time, metric, value]) {
  const lines = [...new Set(metric.values)].map((name) => (
    { name, type: "number", values: value.values.map((number, row) => (metric.values[row] === name ? number : null)) }));
  return [time, ...lines];
}

// As in Grafana, an answer without rows has no fields either.
export async function askBackend(database, sql, format, from, to) {
  if (!pools.has(database)) {
    pools.set(database, new pg.Pool({ database, user: "benchlog_grafana", options: " ", max: 2, allowExitOnIdle: true }));
  }
  const answer = await pools.get(database).query(expandMacros(sql, from, to));
  const fields = toFields(answer);
  if (answer.rows.length === 0) return [];
  return format === "time_series" ? pivot(fields) : fields;
}
