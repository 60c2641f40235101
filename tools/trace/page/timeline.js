// The zoomable timeline. Drawing takes one pass over the slices in view, and a few rectangles a pixel at most.

const ROW = 24, AXIS = 24, GUTTER = 170, MARGIN = 12, SHORTEST_VIEW = 50, MOST_ARROWS = 40;
const INK = "#1f2937", FAINT = "#5b6472", LINE = "#e8ebef", CRITICAL = "#d61f45";

class Timeline {
  constructor(model, { scroller, canvas, onView, onSelect, onHover }) {
    Object.assign(this, { model, scroller, canvas, onView, onSelect, onHover });
    this.pen = canvas.getContext("2d");
    this.selected = null;
    this.rows = [];
    model.tracks.forEach((track, index) => {
      if (model.processes.length > 1 && track.process !== model.tracks[index - 1]?.process) {
        this.rows.push({ name: model.processes[track.process], slices: [], isHeading: true });
      }
      track.row = this.rows.push(track) - 1;
    });
    canvas.parentElement.style.height = `${AXIS + this.rows.length * ROW + 4}px`;
    this.listen();
    this.show(0, model.end);
  }

  get width() { return Math.max(this.scroller.clientWidth - GUTTER - MARGIN, 1); }
  timeAt(x) { return this.from + ((x - GUTTER) * this.span) / this.width; }
  xOf(time) { return GUTTER + (time - this.from) * this.scale; }
  yOf(row) { return AXIS + row * ROW - this.top; }

  show(from, span) {
    this.span = Math.min(Math.max(span, SHORTEST_VIEW), Math.max(this.model.end, SHORTEST_VIEW));
    this.from = Math.max(Math.min(from, this.model.end - this.span), 0);
    this.onView(this.from, this.span);
    this.draw();
  }

  zoom(factor, pivot = this.from + this.span / 2) {
    const span = Math.max(this.span * factor, SHORTEST_VIEW);
    this.show(pivot - ((pivot - this.from) * span) / this.span, span);
  }

  pan(pixels) { this.show(this.from + (pixels * this.span) / this.width, this.span); }

  zoomTo(slice, share = 0.6) {
    const span = Math.max(slice.duration, 100) / share;
    this.show(slice.start + (slice.duration - span) / 2, span);
  }

  // Scrolls, pans and zooms only as far as is needed to see the slice.
  reveal(slice) {
    const y = this.model.tracks[slice.track].row * ROW, { scrollTop, clientHeight } = this.scroller;
    if (y < scrollTop || y + ROW + AXIS > scrollTop + clientHeight) this.scroller.scrollTop = y - clientHeight / 2;
    if (slice.duration * this.scale < 3) this.zoomTo(slice, 0.04);
    else if (slice.end < this.from || slice.start > this.from + this.span) this.show(slice.start - this.span / 3, this.span);
    else this.draw();
  }

  // The position of the first slice that ends at or after the time.
  static firstAfter(slices, time) {
    let low = 0, high = slices.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (slices[middle].end < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  sliceAt({ offsetX: x, offsetY: y }) {
    const row = this.rows[Math.floor((y - AXIS + this.top) / ROW)];
    if (!row || x < GUTTER - 3 || y < AXIS) return null;
    const time = this.timeAt(x), next = Timeline.firstAfter(row.slices, time);
    const distance = (slice) => Math.max(slice.start - time, time - slice.end, 0) * this.scale;
    const near = [row.slices[next], row.slices[next - 1]].filter((slice) => slice && distance(slice) <= 4);
    return near.sort((a, b) => distance(a) - distance(b))[0] ?? null;
  }

  listen() {
    const on = (type, handler) => this.canvas.addEventListener(type, handler, { passive: false });
    let drag = null;
    on("wheel", (event) => {
      if (event.offsetX < GUTTER) return;
      event.preventDefault();
      const pixels = event.deltaMode ? 30 : 1;
      if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan((event.deltaX || event.deltaY) * pixels);
      else this.zoom(Math.exp((event.deltaY * pixels) / 300), this.timeAt(event.offsetX));
    });
    on("pointerdown", (event) => (drag = { x: event.clientX, y: event.clientY, distance: 0 }));
    addEventListener("pointermove", (event) => {
      if (!drag) return this.onHover(event.target === this.canvas ? this.sliceAt(event) : null, event);
      const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
      drag = { x: event.clientX, y: event.clientY, distance: drag.distance + Math.hypot(right, down) };
      this.scroller.scrollTop -= down;
      this.pan(-right);
    });
    addEventListener("pointerup", (event) => {
      const slice = drag?.distance < 4 && event.target === this.canvas && this.sliceAt(event);
      if (slice) this.onSelect(slice);
      drag = null;
    });
    on("dblclick", (event) => {
      const slice = this.sliceAt(event);
      if (slice) this.zoomTo(slice);
    });
    this.scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  draw() {
    const { pen, canvas } = this, { clientWidth: width, clientHeight: height } = this.scroller;
    this.scale = this.width / this.span;
    this.top = this.scroller.scrollTop;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = "middle";
    pen.font = "11.5px system-ui, sans-serif";

    this.drawAxis(width, height);
    pen.beginPath();
    pen.rect(0, AXIS, width, height);
    pen.clip();
    const first = Math.floor(this.top / ROW);
    const visible = this.rows.slice(first, first + Math.ceil(height / ROW) + 1);
    visible.forEach((row, index) => this.drawName(row, this.yOf(first + index), width));
    pen.beginPath();
    pen.rect(GUTTER - 2, AXIS, width, height);
    pen.clip();
    visible.forEach((row, index) => this.drawSlices(row.slices, this.yOf(first + index)));
    if (this.selected) this.drawSelection();
  }

  fill(color, x, y, width, height) {
    this.pen.fillStyle = color;
    this.pen.fillRect(x, y, width, height);
  }

  write(color, text, x, y) {
    this.pen.fillStyle = color;
    this.pen.fillText(text, x, y);
  }

  drawAxis(width, height) {
    const least = 110 / this.scale, power = 10 ** Math.floor(Math.log10(least));
    const step = Math.max([1, 2, 5, 10].find((multiple) => multiple * power >= least) * power, 1);
    for (let time = Math.ceil(this.from / step) * step; time <= this.from + this.span; time += step) {
      const x = Math.round(this.xOf(time));
      this.fill(LINE, x, 4, 1, height);
      this.write(FAINT, time ? timeText(time, step) : "0", x + 4, AXIS / 2);
    }
    this.fill(LINE, 0, AXIS - 1, width, 1);
  }

  drawName(row, y, width) {
    this.fill(LINE, 0, y + (row.isHeading ? 0 : ROW - 1), width, row.isHeading ? ROW : 1);
    this.write(INK, shortened(row.name, row.isHeading ? 80 : 25), MARGIN, y + ROW / 2);
  }

  // Clamped, because a canvas draws far-off coordinates wrongly.
  boxOf(slice) {
    const clamp = (x) => Math.min(Math.max(x, GUTTER - 10), GUTTER + this.scale * this.span + 2 * MARGIN);
    const left = clamp(this.xOf(slice.start));
    return { left, width: Math.max(clamp(this.xOf(slice.end)) - left, 1) };
  }

  drawSlices(slices, y) {
    // For each look, the pixel up to which it is drawn: a match or the critical path shows through a crowd.
    const drawn = [-1, -1, -1, -1], until = this.from + this.span;
    for (let index = Timeline.firstAfter(slices, this.from); slices[index]?.start <= until; ++index) {
      const slice = slices[index], look = slice.matches + 2 * (slice.critical >= 0);
      const right = Math.floor(this.xOf(slice.end));
      if (right <= drawn[look]) continue;
      drawn[look] = right;
      const { left, width } = this.boxOf(slice), shown = width > 4 ? width - 1 : width;
      this.pen.globalAlpha = slice.matches ? 1 : 0.15;
      this.fill(COLORS[slice.kind], left, y + 3, shown, ROW - 7);
      if (slice.critical >= 0) this.fill(CRITICAL, left, y + ROW - 6, shown, 3);
      if (width > 30) this.drawTitle(slice, Math.max(left, GUTTER), left + width, y);
    }
    this.pen.globalAlpha = 1;
  }

  drawTitle(slice, left, right, y) {
    const state = { complete: "", running: " (unfinished)" }[slice.state] ?? ` (${slice.state})`;
    const text = slice.title + state, room = right - left - 8;
    if (room < 22) return;
    const fitting = Math.floor((text.length * room) / this.pen.measureText(text).width);
    this.write(INK, fitting < text.length ? shortened(text, Math.max(fitting - 1, 2)) : text, left + 4, y + ROW / 2 - 1);
  }

  drawSelection() {
    const { pen, selected } = this, middle = (slice) => this.yOf(this.model.tracks[slice.track].row) + ROW / 2;
    const link = (from, to) => {
      const source = this.boxOf(from), x0 = source.left + source.width, x1 = this.boxOf(to).left;
      pen.beginPath();
      pen.moveTo(x0, middle(from));
      pen.bezierCurveTo(x0 + 18, middle(from), x1 - 18, middle(to), x1, middle(to));
      pen.moveTo(x1 - 5, middle(to) - 3);
      pen.lineTo(x1, middle(to));
      pen.lineTo(x1 - 5, middle(to) + 3);
      pen.stroke();
    };
    pen.strokeStyle = `${INK}70`;
    for (const { slice } of selected.before.slice(0, MOST_ARROWS)) link(slice, selected);
    for (const { slice } of selected.after.slice(0, MOST_ARROWS)) link(selected, slice);
    const { left, width } = this.boxOf(selected);
    pen.strokeStyle = INK;
    pen.lineWidth = 2;
    pen.strokeRect(left - 0.5, middle(selected) - ROW / 2 + 2, width, ROW - 4);
  }
}
