// Runs in Chromium. Opens a dashboard with the libraries that Grafana builds its own from, and draws nothing.
import {
  applyFieldOverrides, createTheme, FieldConfigOptionsRegistry, formattedValueToString, getFieldDisplayName,
  standardTransformers, standardTransformersRegistry, toDataFrame, transformDataFrame,
} from "@grafana/data";
import { initPluginTranslations } from "@grafana/i18n";
import { setDataSourceSrv, setRunRequest, setTemplateSrv } from "@grafana/runtime";
import {
  CustomVariable, DataSourceVariable, EmbeddedScene, QueryVariable, SceneCanvasText, sceneGraph, SceneQueryRunner,
  SceneTimeRange, sceneUtils, SceneVariableSet, TextBoxVariable,
} from "@grafana/scenes";
import { from, lastValueFrom } from "rxjs";

function interpolate(text, scopedVars, format) {
  return sceneGraph.interpolate(scopedVars.__sceneObject.value.valueOf(), text, scopedVars, format);
}

// Stands in for Grafana's PostgreSQL data source. Its other half is in backend.js.
function dataSource(uid) {
  const ask = (sql, format, { scopedVars, range }) =>
    window.askBackend(uid, interpolate(sql, scopedVars), format, range.from.toISOString(), range.to.toISOString());

  return {
    uid,
    getRef: () => ({ uid }),

    async metricFindQuery(sql, request) {
      const [texts, values] = await ask(sql, "table", request);
      if (!texts) throw new Error("a variable's query gave no row");
      return texts.values.map((text, row) => ({ text, value: values.values[row] }));
    },

    query: (request) => Promise.all(request.targets.map(async ({ refId, rawSql, format }) =>
      toDataFrame({ refId, fields: await ask(rawSql, format, request) }))),
  };
}

setTemplateSrv({ replace: interpolate });
setDataSourceSrv({
  getList: ({ pluginId }) => window.dataSources.map((uid) => ({ uid, name: uid, type: pluginId, meta: {} })),
  getInstanceSettings: () => undefined,
  get: async ({ uid }, scopedVars) => dataSource(interpolate(uid, scopedVars)),
});
setRunRequest((source, request) => from(source.query(request).then(
  (series) => ({ state: "Done", series, request, timeRange: request.range }),
  (error) => ({ state: "Error", series: [], errors: [error], request, timeRange: request.range }))));
standardTransformersRegistry.setInit(() => Object.values(standardTransformers)
  .filter((transformer, place, all) => all.indexOf(transformer) === place)
  .map((transformer) => ({ id: transformer.id, transformation: async () => transformer })));

const FIELD_OPTIONS = new FieldConfigOptionsRegistry(() => ["unit", "decimals", "links"].map(
  (id) => ({ id, path: id, process: (value) => value, shouldApply: () => true })));

const VARIABLES = { datasource: DataSourceVariable, query: QueryVariable, custom: CustomVariable, textbox: TextBoxVariable };

function variable({ type, name, query, datasource, current, multi, includeAll }) {
  return new VARIABLES[type]({
    name, query, datasource, includeAll, pluginId: query, isMulti: multi, defaultToAll: includeAll,
    value: current?.value ?? "", text: current?.text ?? "",
  });
}

async function settled(runner) {
  while (!["Done", "Error"].includes(runner.state.data?.state)) {
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  return runner.state.data;
}

function describeField(field, frame, frames) {
  return {
    name: getFieldDisplayName(field, frame, frames),
    values: field.values,
    texts: field.values.map((value) => formattedValueToString(field.display(value))),
    links: field.values.flatMap((_, row) => field.getLinks({ valueRowIndex: row }).map(({ href }) => href)),
  };
}

async function describePanel({ transformations = [], fieldConfig = { defaults: {}, overrides: [] } }, runner) {
  const { series, errors = [] } = await settled(runner);
  const replaceVariables = (...given) => sceneGraph.interpolate(runner, ...given);
  // Not every transformation is published.
  const known = transformations.filter(({ id }) => standardTransformersRegistry.getIfExists(id));
  const frames = applyFieldOverrides({
    data: await lastValueFrom(transformDataFrame(known, series, { interpolate: replaceVariables })),
    fieldConfig, fieldConfigRegistry: FIELD_OPTIONS, replaceVariables, theme: createTheme(), timeZone: "utc",
  });
  return {
    errors: errors.map(({ message }) => message),
    fields: frames.flatMap((frame) => frame.fields.map((field) => describeField(field, frame, frames))),
  };
}

// "choices" are made one by one from the open dashboard's menus, by their text.
window.openDashboard = async (dashboard, search, choices) => {
  await initPluginTranslations("grafana-scenes");
  const annotations = (dashboard.annotations?.list ?? []).map(
    ({ name, datasource, target }) => ({ title: name, datasource, targets: [target] }));
  const panels = [...dashboard.panels, ...annotations];
  const runners = panels.map(({ datasource, targets }) => new SceneQueryRunner({ datasource, queries: targets }));
  const variables = dashboard.templating.list.map(variable);
  const scene = new EmbeddedScene({
    $timeRange: new SceneTimeRange(dashboard.time ?? {}),
    $variables: new SceneVariableSet({ variables }),
    body: new SceneCanvasText({ text: "" }),
    controls: runners,
  });
  const describePanels = () => Promise.all(panels.map(
    async (panel, place) => ({ title: panel.title, type: panel.type, ...await describePanel(panel, runners[place]) })));

  sceneUtils.syncStateFromSearchParams(scene, new URLSearchParams(search));
  const deactivators = [scene, ...runners].map((object) => object.activate());
  let shown = await describePanels();
  for (const [name, text] of Object.entries(choices)) {
    const menu = sceneGraph.lookupVariable(name, scene);
    menu.changeValueTo(menu.state.options.find(({ label }) => label === text).value, text);
    // Panels that depend on it run again by themselves, but give no sign of when.
    for (const runner of runners) runner.setState({ data: undefined });
    for (const runner of runners) runner.runQueries();
    shown = await describePanels();
  }
  deactivators.forEach((deactivate) => deactivate());

  return {
    panels: shown,
    variables: variables.map(({ state: { name, value, options, error } }) => ({
      name, value, error: error?.message ?? error, options: options?.map(({ label, value }) => ({ label, value })),
    })),
  };
};
