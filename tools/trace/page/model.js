// The trace as page.cpp wrote it. A slice is a command, a wait or a build; times are nanoseconds.

const FIELDS = ["id", "track", "start", "duration", "queued", "kind", "title", "state", "place", "where", "data"];
const TEXT_FIELDS = FIELDS.slice(FIELDS.indexOf("kind"));

const COLORS = {
  kernel: "#7fb2f0", copy: "#f5b25e", map: "#f0d264", unmap: "#d9c58a", fill: "#7ed0c4", host_task: "#93d08a",
  empty: "#c5a8ee", alloca: "#b4bcc8", "linked alloca": "#b4bcc8", release: "#b4bcc8", wait: "#e2e5ea",
  build: "#ee9fb4",
};

function readModel(data) {
  const tracks = data.tracks.map((track) => ({ ...track, slices: [] }));
  const slices = [];
  for (let at = 0; at < data.slices.length; at += FIELDS.length) {
    const slice = { before: [], after: [], critical: -1, matches: true };
    FIELDS.forEach((field, offset) => (slice[field] = data.slices[at + offset]));
    for (const field of TEXT_FIELDS) slice[field] = data.texts[slice[field]];
    slice.end = slice.start + slice.duration;
    slices.push(slice);
    tracks[slice.track].slices.push(slice);
  }
  for (const track of tracks) track.slices.sort((a, b) => a.start - b.start || a.end - b.end);
  for (let at = 0; at < data.edges.length; at += 3) {
    const from = slices[data.edges[at]], to = slices[data.edges[at + 1]], reason = data.texts[data.edges[at + 2]];
    from.after.push({ slice: to, reason });
    to.before.push({ slice: from, reason });
  }
  const critical = data.critical.map((index) => slices[index]);
  critical.forEach((slice, position) => (slice.critical = position));
  const end = slices.reduce((latest, slice) => Math.max(latest, slice.end), 1);
  return { processes: data.processes, report: data.report, texts: data.texts, tracks, slices, critical, end };
}

// Marks the slices that hold every word of the query, and returns them in the order of time.
function search(model, query) {
  const tests = query.toLowerCase().split(/\s+/).filter(Boolean).map((word) => {
    if (/^#\d+$/.test(word)) return (slice) => slice.id === Number(word.slice(1));
    const holding = new Set(model.texts.filter((text) => text.toLowerCase().includes(word)));
    return (slice) => TEXT_FIELDS.some((field) => holding.has(slice[field]));
  });
  for (const slice of model.slices) slice.matches = tests.every((test) => test(slice));
  return tests.length ? model.slices.filter((slice) => slice.matches).sort((a, b) => a.start - b.start) : [];
}

// With enough digits to tell apart two times that are `resolution` apart.
function timeText(time, resolution = time / 100) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => time >= size) ?? [1, "ns"];
  const decimals = Math.ceil(Math.log10(size / Math.max(resolution, 1)) - 1e-9);
  return `${(time / size).toFixed(Math.max(decimals, 0))} ${unit}`;
}

const shortened = (text, length) => (text.length > length ? [...text].slice(0, length - 1).join("") + "…" : text);
const withoutFolder = (where) => where.slice(where.lastIndexOf("/") + 1);
