// Shows the point that the URL names. Users' text enters the page only as text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const names = data.variables.map((variable) => variable.name);
// The URL's key for the compared variable, which must be no variable's name.
const COMPARED = "*compare";
const SOUND = ["completed", "saturated"];
const ABSENCES = {
  failed: "This point failed.",
  skipped: "This point was skipped, because a lower load had saturated the network.",
  pending: "This point has not run yet. Repeat the sweep's command to finish it.",
};

const undrawn = [];

const $ = (selector) => document.querySelector(selector);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Undoes the sharing of `_report/pool.py`.
function expand(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(expand);
  if ("$" in value) return expand(data.parts[value.$]);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expand(item)]));
}

// Paired variables leave gaps in the grid, so the `firm` one wins and the others follow it.
// Among points that fit equally well, the first with the most to show wins.
function nearest(values, firm) {
  const weight = (index) => (index === firm ? names.length : 1);
  const score = (point) =>
    point.values.reduce((sum, value, index) => sum + (value === values[index]) * weight(index), 0) +
    (point.has_packets ? 0.5 : point.sections ? 0.25 : 0);
  return data.points.reduce((best, point) => (score(point) > score(best) ? point : best));
}

function readUrl() {
  const query = new URLSearchParams(location.hash.slice(1));
  const point = nearest(names.map((name) => query.get(name)));
  return { point, compared: Math.max(data.compared.indexOf(query.get(COMPARED)), 0) };
}

function urlOf({ point, compared }) {
  const query = new URLSearchParams(names.map((name, index) => [name, point.values[index]]));
  if (compared) query.set(COMPARED, data.compared[compared]);
  return `#${query}`;
}

function titleOf(point) {
  return names.map((name, index) => `${name} = ${point.values[index]}`).join(", ");
}

function selector(name, caption, values, choose) {
  const options = values.map((value) => element("option", { value }, value));
  const select = element("select", { name, disabled: values.length < 2 }, ...options);
  select.onchange = () => (location.hash = urlOf({ ...readUrl(), ...choose(select) }));
  return element("label", {}, caption, select);
}

function addSelectors() {
  data.variables.forEach(({ name, values }, index) => {
    const choose = ({ value }) => ({
      point: nearest(readUrl().point.values.with(index, value), index),
    });
    $("#selectors").append(selector(name, name, values, choose));
  });
  if (data.compared.length > 1) {
    const choose = ({ selectedIndex }) => ({ compared: selectedIndex });
    const label = selector(COMPARED, "Compare across", data.compared, choose);
    label.className = "compare";
    $("#selectors").append(label);
  }
}

function addOverview() {
  if (!names.length) return;
  const counts = data.counts.map(([status, count]) => `${count.toLocaleString("en")} ${status}`);
  $("#counts").textContent = `Points: ${counts.join(", ")}`;
  for (const [status, count] of data.counts.filter(([status]) => !SOUND.includes(status))) {
    const items = data.points
      .filter((point) => point.status === status)
      .map((point) => element("li", {}, element("a", { href: urlOf({ point }) }, titleOf(point))));
    const title = element("summary", {}, `${status} (${count})`);
    $("#trouble div").append(element("details", {}, title, element("ul", {}, ...items)));
    $("#trouble").hidden = false;
  }
}

function showSummary(sections) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const cards = [];
  for (const { title, rows, header, note, alarming } of sections) {
    // A section without a title continues the one before.
    if (title || !cards.length) {
      const className = alarming ? "alarming" : "";
      cards.push(element("article", { className }, element("h3", {}, title)));
    }
    const table = element("table", {}, ...rows.map((cells) => row("td", cells)));
    if (header.length) {
      table.className = "numbers";
      table.prepend(row("th", header));
    }
    cards.at(-1).append(...(note ? [element("p", {}, note)] : []), table);
  }
  $("#summary").replaceChildren(...cards);
}

// Replaces the figures in `container`, and queues their drawing.
function showFigures(container, packed) {
  // Figures that stay the same keep their zoom.
  if (container.dataset.shown === JSON.stringify(packed)) return;
  container.dataset.shown = JSON.stringify(packed);
  container.querySelectorAll(".js-plotly-plot").forEach((canvas) => Plotly.purge(canvas));
  const cards = expand(packed).map(({ kind, title, drawing, problem, fix }) => {
    const card = element("figure", {}, element("figcaption", {}, title));
    card.dataset.kind = kind;
    if (drawing) undrawn.push({ card, draw: prepare(card.appendChild(element("div")), drawing) });
    const notes = drawing ? drawing.notes : [`Not drawn: ${problem}.`, `Fix: ${fix}.`];
    card.append(...notes.map((note) => element("p", { className: "note" }, note)));
    return card;
  });
  container.replaceChildren(...cards);
}

// One at a time, so that the page answers meanwhile, and a new choice need not wait for the last.
async function drawQueued() {
  if ($("main").ariaBusy === "true") return;
  $("main").ariaBusy = "true";
  while (undrawn.length) {
    await new Promise((resume) => setTimeout(resume));
    const { card, draw } = undrawn.shift();
    if (card.isConnected) draw();
  }
  $("main").ariaBusy = "false";
}

function explanation(point) {
  if (!point.sections) return [ABSENCES[point.status], expand(point.error)].join("\n");
  if (point.figures) return "";
  return "This page has no room for this point's figures. Narrow it with --where KEY=VALUE.";
}

function show() {
  const { point, compared } = readUrl();
  document.querySelectorAll("#selectors select").forEach((select, index) => {
    select.value = point.values[index] ?? data.compared[compared];
  });
  $("#chosen").textContent = titleOf(point) || "The run";
  Object.assign($("#status"), { textContent: point.status, className: `status ${point.status}` });
  Object.assign($("#error"), { textContent: explanation(point), hidden: !explanation(point) });
  $("#config").hidden = !point.config;
  $("#config pre").textContent = expand(point.config)?.join("\n\n");
  $("#sweep").hidden = !point.across.length;
  showSummary(expand(point.sections ?? []));
  showFigures($("#curves"), point.across[compared] ?? []);
  showFigures($("#figures"), point.figures ?? []);
  drawQueued();
}

addSelectors();
addOverview();
addEventListener("hashchange", show);
show();
