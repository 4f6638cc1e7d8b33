// Only figure.js imports this, and on demand, so a view without charts never runs the libraries.
import {parse, View} from "vega";
import {expressionInterpreter} from "vega-interpreter";
import {compile} from "vega-lite";

/**
 * Draws a Vega-Lite or Vega specification. Its expressions are interpreted, since the page forbids eval.
 * @param {HTMLElement} container
 * @param {any} spec
 */
export function draw(container, spec) {
  const runtime = parse(String(spec.$schema).includes("/vega/") ? spec : compile(spec).spec, undefined, {ast: true});
  return new View(runtime, {container, renderer: "svg", expr: expressionInterpreter, hover: true}).tooltip(() => {}).runAsync();
}
