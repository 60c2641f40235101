// The graph around one command: what it waited for on the left, what waited for it on the right.

const NODE = { width: 215, height: 52, gap: 8, across: 255 }, MOST_NEIGHBOURS = 8;

function addSvg(parent, tag, attributes, text) {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
  return element;
}

// One entry a command, with all the reasons; the critical path first.
function neighboursOf(edges) {
  const reasons = new Map();
  for (const { slice, reason } of edges) reasons.set(slice, (reasons.get(slice) ?? new Set()).add(reason));
  return [...reasons]
    .map(([slice, texts]) => ({ slice, reason: [...texts].join("; ") }))
    .sort((a, b) => (b.slice.critical >= 0) - (a.slice.critical >= 0));
}

function drawGraph(svg, selected, onSelect) {
  svg.replaceChildren();
  const sides = [neighboursOf(selected.before), neighboursOf(selected.after)];
  const yOf = (row) => 18 + row * (NODE.height + NODE.gap);
  const rows = Math.max(1, ...sides.map((side) => Math.min(side.length, MOST_NEIGHBOURS)));
  svg.setAttribute("viewBox", `-2 0 ${2 * NODE.across + NODE.width + 4} ${yOf(rows)}`);

  const addNode = (slice, column, row, reason) => {
    const node = addSvg(svg, "g", {
      class: slice === selected ? "node selected" : "node",
      transform: `translate(${column * NODE.across} ${yOf(row)})`,
      tabindex: 0,
      role: "button",
    });
    addSvg(node, "title", {}, [slice.title, slice.where, reason].join("\n"));
    addSvg(node, "rect", { width: NODE.width, height: NODE.height, rx: 5, fill: COLORS[slice.kind], "fill-opacity": 0.5 });
    if (slice.critical >= 0) addSvg(node, "rect", { class: "mark", x: 4, y: NODE.height - 4, width: NODE.width - 8, height: 3 });
    addSvg(node, "text", { x: 7, y: 15 }, shortened(`${slice.id ? `#${slice.id} ` : ""}${slice.title}`, 31));
    addSvg(node, "text", { x: 7, y: 29, class: "note" }, shortened(`${timeText(slice.duration)}  ${withoutFolder(slice.where)}`, 35));
    addSvg(node, "text", { x: 7, y: 42, class: "note" }, shortened(reason, 35));
    node.addEventListener("click", () => onSelect(slice));
    node.addEventListener("keydown", (event) => event.key === "Enter" && onSelect(slice));
  };

  const addArrow = (column, fromRow, toRow, critical) => {
    const x0 = column * NODE.across + NODE.width, x1 = (column + 1) * NODE.across - 2, bend = (x0 + x1) / 2;
    const [y0, y1] = [fromRow, toRow].map((row) => yOf(row) + NODE.height / 2);
    addSvg(svg, "path", { class: critical ? "critical" : "", d: `M${x0} ${y0}C${bend} ${y0} ${bend} ${y1} ${x1} ${y1}m-6 -4l6 4l-6 4` });
  };

  sides.forEach((side, after) => {
    const count = side.length > MOST_NEIGHBOURS ? `${side.length}, of which ${MOST_NEIGHBOURS} are shown` : side.length;
    addSvg(svg, "text", { x: after * 2 * NODE.across, y: 11, class: "note" }, `${after ? "Needed by" : "Depends on"} ${count}`);
    side.slice(0, MOST_NEIGHBOURS).forEach(({ slice, reason }, row) => {
      const critical = Math.min(slice.critical, selected.critical) >= 0 && Math.abs(slice.critical - selected.critical) === 1;
      addArrow(after, after ? 0 : row, after ? row : 0, critical);
      addNode(slice, after * 2, row, reason);
    });
  });
  addNode(selected, 1, 0, selected.place);
}
