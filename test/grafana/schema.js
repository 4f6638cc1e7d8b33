// Checks the dashboards, and the unit ids given as arguments, and prints TAP.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import { createGenerator } from "ts-json-schema-generator";

const FOLDER = "../../grafana/dashboards";
const TYPES = "node_modules/@grafana/schema/dist/types/raw";
const UNITS = Object.values(createRequire(import.meta.url)("@grafana/grafana-foundation-sdk/units"));
const ajv = new Ajv({ allErrors: true, strict: false });

const dashboards = readdirSync(FOLDER).map((file) => JSON.parse(readFileSync(`${FOLDER}/${file}`, "utf8")));

function schemasOf(folder) {
  const generator = createGenerator({ path: `${TYPES}/${folder}/x/types.gen.d.ts`, skipTypeCheck: true });
  return (type) => generator.createSchema(type);
}

// Grafana merges a panel's settings into its defaults, so none is required.
function optional(schema) {
  return JSON.parse(JSON.stringify(schema, (key, value) => (key === "required" ? undefined : value)));
}

function checker(schema) {
  const validate = ajv.compile(schema);
  return (value) => (validate(value) ? [] : validate.errors.map(
    (error) => `${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`));
}

function dashboardChecker() {
  const schema = schemasOf("dashboard")("Dashboard");
  // The published type is that of Grafana's own annotations; each data source has another.
  schema.definitions.AnnotationTarget = { type: "object", required: ["rawSql"] };
  schema.definitions.DashboardLink = optional(schema.definitions.DashboardLink);
  return checker(schema);
}

function panelCheckers(type) {
  const schemaOf = schemasOf(`composable/${type}/panelcfg`);
  return {
    options: checker(optional(schemaOf("Options"))),
    custom: checker(type === "stat" ? { maxProperties: 0 } : optional(schemaOf("FieldConfig"))),
  };
}

const checkDashboard = dashboardChecker();
const checkField = checker(schemasOf("dashboard")("FieldConfig"));
const panelTypes = new Set(dashboards.flatMap(({ panels }) => panels.map(({ type }) => type)));
const checkPanel = Object.fromEntries([...panelTypes].map((type) => [type, panelCheckers(type)]));

function unitFaults(unit) {
  return UNITS.includes(unit) || unit.startsWith("count:") ? [] : [`there is no unit ${unit}`];
}

function asField({ properties }) {
  const field = { custom: {} };
  for (const { id, value } of properties) {
    (id.startsWith("custom.") ? field.custom : field)[id.replace("custom.", "")] = value;
  }
  return field;
}

function overlap(a, b) {
  return a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
}

function* panelFaults(panel, others) {
  const { defaults = {}, overrides = [] } = panel.fieldConfig ?? {};
  yield* checkPanel[panel.type].options(panel.options ?? {});
  for (const field of [defaults, ...overrides.map(asField)]) {
    yield* checkField(field);
    yield* checkPanel[panel.type].custom(field.custom ?? {});
    yield* unitFaults(field.unit ?? "none");
  }
  if (!panel.description) yield "it has no description";
  if (panel.datasource?.uid !== "${datasource}") yield "it ignores the chosen data source";
  if (panel.gridPos.x + panel.gridPos.w > 24) yield "it is wider than the grid";
  if (others.some(({ gridPos }) => overlap(gridPos, panel.gridPos))) yield "it overlaps another";
  if (others.some(({ id }) => id === panel.id)) yield "its id is taken";
}

let testsRun = 0;

function check(faults, description) {
  console.log(`${faults.length ? "not ok" : "ok"} ${++testsRun} - ${description}`);
  faults.forEach((fault) => console.log(`# ${fault}`));
}

for (const dashboard of dashboards) {
  check(checkDashboard(dashboard), dashboard.title);
  for (const panel of dashboard.panels) {
    const others = dashboard.panels.filter((other) => other !== panel);
    check([...panelFaults(panel, others)], `${dashboard.title}: ${panel.title}`);
  }
}
const uids = dashboards.map(({ uid }) => uid);
check(uids.filter((uid, place) => uids.indexOf(uid) !== place), "each dashboard has its own uid");
for (const unit of process.argv.slice(2)) {
  check(unitFaults(unit), `the unit ${unit}`);
}
console.log(`1..${testsRun}`);
