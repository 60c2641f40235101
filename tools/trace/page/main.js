// Joins the parts of the page. The user's text only ever becomes textContent.

const element = (id) => document.getElementById(id);
const add = (parent, tag, text = "") => Object.assign(parent.appendChild(document.createElement(tag)), { textContent: text });

const model = readModel(JSON.parse(element("trace").textContent));
let matches = [];

const timeline = new Timeline(model, {
  scroller: element("timeline"),
  canvas: element("canvas"),
  onView: (from, span) => (element("shown").value = timeText(span)),
  onSelect: (slice) => select(slice),
  onHover: showTooltip,
});

function showTooltip(slice, { clientX, clientY }) {
  const tooltip = element("tooltip");
  tooltip.hidden = !slice;
  if (!slice) return;
  tooltip.textContent = `${shortened(slice.title, 200)}\n${timeText(slice.duration)}  ${withoutFolder(slice.where)}`;
  tooltip.style.left = `${Math.max(Math.min(clientX + 12, innerWidth - tooltip.offsetWidth - 12), 0)}px`;
  tooltip.style.top = `${clientY + 16}px`;
}

function select(slice) {
  const queued = slice.queued > 0 ? `, ${timeText(slice.queued)} after it was submitted` : "";
  const details = {
    Command: [slice.id ? `#${slice.id} ${slice.kind}` : slice.kind, slice.place, slice.state]
      .concat(slice.critical >= 0 ? ["on the critical path"] : []).join(", "),
    Time: slice.state === "waiting" ? "never started" : `${timeText(slice.duration)}, from ${timeText(slice.start)}${queued}`,
    Data: slice.data,
    Source: slice.where,
  };
  element("selected").textContent = slice.title;
  element("details").replaceChildren();
  for (const [name, value] of Object.entries(details).filter(([, value]) => value)) {
    add(element("details"), "dt", name);
    add(element("details"), "dd", value);
  }
  drawGraph(element("graph"), slice, goTo);
  timeline.selected = slice;
  timeline.draw();
}

function goTo(slice) {
  select(slice);
  timeline.reveal(slice);
}

// Goes to the one after the selected slice, or before it, round the list.
function step(list, backwards) {
  if (!list.length) return;
  const at = list.indexOf(timeline.selected);
  goTo(list.at(backwards ? Math.max(at, 0) - 1 : (at + 1) % list.length));
}

element("search").addEventListener("input", ({ target }) => {
  matches = search(model, target.value);
  const count = `${matches.length} ${matches.length === 1 ? "match" : "matches"}`;
  element("matches").value = target.value.trim() ? count : "";
  timeline.draw();
});
element("search").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !matches.length) return;
  step(matches, event.shiftKey);
  element("matches").value = `${matches.indexOf(timeline.selected) + 1} of ${matches.length}`;
});

const actions = {
  "+": () => timeline.zoom(0.5),
  "=": () => timeline.zoom(0.5),
  "-": () => timeline.zoom(2),
  0: () => timeline.show(0, model.end),
  ArrowLeft: () => timeline.pan(-100),
  ArrowRight: () => timeline.pan(100),
  c: () => step(model.critical, false),
  C: () => step(model.critical, true),
  "/": () => element("search").focus(),
};
for (const [id, key] of Object.entries({ "zoom-in": "+", "zoom-out": "-", fit: "0", "next-critical": "c" })) {
  element(id).addEventListener("click", actions[key]);
}
addEventListener("keydown", (event) => {
  if (event.target === element("search") || event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
});

const commands = model.slices.filter((slice) => slice.id);
const heading = model.processes.length === 1 ? model.processes[0] : `${model.processes.length} processes`;
element("title").textContent = heading;
document.title = `${heading}: Sluice trace`;
element("summary").textContent = `${commands.length.toLocaleString("en")} commands in ${timeText(model.end)}`;
element("report").textContent = model.report;
for (const kind of new Set(model.slices.map((slice) => slice.kind))) {
  const entry = add(element("kinds"), "span");
  add(entry, "i").style.background = COLORS[kind];
  entry.append(kind);
}
if (model.critical.length) select(model.critical.reduce((longest, slice) => (slice.duration > longest.duration ? slice : longest)));
