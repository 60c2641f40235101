// Appended to a page by page_test.cpp, which calls report() with what it saw. These act as a user does.

const part = (id) => document.getElementById(id);
const errors = [];
addEventListener("error", (event) => errors.push(event.message));

function type(text) {
  part("search").value = text;
  part("search").dispatchEvent(new Event("input"));
  return part("matches").value;
}

function press(key, target = document.body) {
  target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  return part("selected").textContent;
}

// A point of the timeline: a share of its width, on a row.
function pointAt(share, row) {
  const { left, top, width } = part("canvas").getBoundingClientRect();
  return { clientX: left + 170 + share * (width - 182), clientY: top + 36 + row * 24, bubbles: true };
}

function click(share, row) {
  for (const type of ["pointerdown", "pointerup"]) part("canvas").dispatchEvent(new PointerEvent(type, pointAt(share, row)));
  return part("selected").textContent;
}

function wheel(share, deltaY) {
  part("canvas").dispatchEvent(new WheelEvent("wheel", { ...pointAt(share, 0), deltaY }));
  return part("shown").value;
}

function isMarkedCritical(share, row) {
  const { left, top } = part("canvas").getBoundingClientRect(), { clientX, clientY } = pointAt(share, row);
  const [red, green] = part("canvas").getContext("2d").getImageData(clientX - left, clientY - top + 7, 1, 1).data;
  return red > 200 && green < 60;
}

const graphTitles = () => [...part("graph").querySelectorAll("title")].map((title) => title.textContent.split("\n")[0]);

// How many rectangles an action paints.
function rectanglesOf(action) {
  const pen = part("canvas").getContext("2d");
  let count = 0;
  pen.fillRect = () => ++count;
  action();
  delete pen.fillRect;
  return count;
}

function report(seen) {
  const requests = performance.getEntriesByType("resource").length;
  document.documentElement.textContent = `[[${JSON.stringify({ ...seen, errors, requests }).replace(/[<>&]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`)}]]`;
}
