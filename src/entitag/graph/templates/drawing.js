// Draws nodes and edges on a canvas that can be moved and zoomed, and tells what is clicked.

const MOST_LIVE_EDGES = 500;  // with more, a gesture moves the last picture, which is drawn again at its end
const MOST_LABELS = 150, UNCOVERED_NODES = 40, LONGEST_LABEL = 26, LABEL_HEIGHT = 16, MOST_ZOOM = 40;

class Drawing {
  /** `onPick` gets the clicked node or edge, and `onMove` the view after a gesture. */
  constructor(stage, canvas, { onPick, onMove }) {
    Object.assign(this, { stage, canvas, nodes: [], edges: [], hovered: null, view: d3.zoomIdentity });
    this.zoom = d3.zoom().scaleExtent([0.5, MOST_ZOOM]).clickDistance(4)
      .on("zoom", () => {
        this.view = d3.event.transform;
        if (this.edges.length > MOST_LIVE_EDGES && d3.event.sourceEvent) this.slide();
        else this.redraw();
      })
      .on("end", () => {
        if (this.view !== this.drawnView) this.redraw();
        if (!this.isRestoring) onMove(this.sharedView());
      });
    this.selection = d3.select(stage).call(this.zoom).on("dblclick.zoom", null)
      .on("click", () => onPick(this.at(d3.mouse(stage))))
      .on("mousemove", () => this.hover(this.at(d3.mouse(stage))))
      .on("mouseleave", () => this.hover(null));
    new ResizeObserver(() => this.redraw()).observe(stage);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  /** Nodes have `x` and `y` from -1 to 1, the most important first. Edges have two of them as `a` and `b`. */
  show(nodes, edges, chosenEdge, [scale, x, y] = [1, 0, 0]) {
    Object.assign(this, { nodes, edges, chosenEdge, hovered: null, isRestoring: true });
    const { clientWidth: width, clientHeight: height } = this.stage;
    this.selection.call(this.zoom.transform, d3.zoomIdentity.translate(x * width, y * height).scale(scale));
    this.isRestoring = false;
  }

  /** The scale, and the offset as shares of the stage, which mean the same on any screen. */
  sharedView() {
    const { k, x, y } = this.view;
    return [k, x / this.stage.clientWidth, y / this.stage.clientHeight].map((value) => +value.toFixed(3));
  }

  zoomBy(factor) { this.selection.call(this.zoom.scaleBy, factor); }

  moveBy(x, y) { this.selection.call(this.zoom.translateBy, x / this.view.k, y / this.view.k); }

  slide() {
    const { view, drawnView = view } = this, scale = view.k / drawnView.k;
    this.canvas.style.transform =
      `translate(${view.x - scale * drawnView.x}px, ${view.y - scale * drawnView.y}px) scale(${scale})`;
  }

  hover(item) {
    this.stage.classList.toggle("pointing", Boolean(item));
    this.stage.title = item?.tooltip ?? "";
    if (item === this.hovered || this.edges.length > MOST_LIVE_EDGES) return;
    this.hovered = item;
    this.redraw();
  }

  /** The node, or else the edge, at a point of the stage. A finger gets more room than a mouse. */
  at([x, y]) {
    const reach = matchMedia("(pointer: coarse)").matches ? 12 : 5;
    const nearest = (items, distance) => {
      const best = items[d3.scan(items.map(distance))];
      return best && distance(best) <= reach ? best : null;
    };
    const fromEdge = ({ a, b }) => {
      const dx = b.left - a.left, dy = b.top - a.top;
      const along = Math.max(0, Math.min(1, ((x - a.left) * dx + (y - a.top) * dy) / (dx * dx + dy * dy)));
      return Math.hypot(a.left + along * dx - x, a.top + along * dy - y);
    };
    return nearest(this.nodes, (node) => Math.hypot(node.left - x, node.top - y) - node.radius)
      ?? this.nodes.find(({ labelBox }) => labelBox && overlap(labelBox, [x, y, x, y]))
      ?? nearest(this.edges, fromEdge);
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.stage, context = this.canvas.getContext("2d");
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    context.scale(devicePixelRatio, devicePixelRatio);
    this.canvas.style.transform = "";
    this.drawnView = this.view;
    const style = getComputedStyle(this.stage), theme = (name) => style.getPropertyValue(name);
    const active = this.hovered ?? this.chosenEdge;
    const lit = this.edges.filter((edge) => [edge, edge.a, edge.b].includes(active) || edge === this.chosenEdge);
    const litNodes = new Set([active, ...lit.flatMap((edge) => [edge.a, edge.b])]);
    this.place(width, height);
    this.drawEdges(context, theme, lit);
    for (const node of this.nodes.toReversed()) {
      context.globalAlpha = active && !litNodes.has(node) ? 0.6 : 1;
      Object.assign(context, { fillStyle: theme(node.colour), strokeStyle: theme("--page"), lineWidth: 1.5 });
      context.beginPath();
      context.arc(node.left, node.top, node.radius, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
    this.drawLabels(context, theme, active ? litNodes : null, [0, 0, width, height]);
    this.stage.dataset.drawn = this.edges.length;
  }

  /** Give each node its pixels. The layout is stretched to fill the stage, whatever its shape. */
  place(width, height) {
    const scale = (key, start, end) => {
      const [low, high] = d3.extent(this.nodes, (node) => node[key]), spare = Math.max(0, 1 - high + low) / 2;
      return d3.scaleLinear().domain([low - spare, high + spare]).range([start, end]);
    };
    const margin = Math.min(90, width / 9), x = scale("x", margin, width - margin), y = scale("y", 36, height - 72);
    const room = Math.sqrt(width * height / Math.max(this.nodes.length, 20));
    const largest = Math.min(24, 0.3 * room * Math.sqrt(this.view.k), 0.035 * Math.min(width, height) * Math.sqrt(this.view.k));
    const most = d3.max(this.nodes, (node) => node.size) || 1;
    for (const node of this.nodes) {
      [node.left, node.top] = this.view.apply([x(node.x), y(node.y)]);
      node.radius = largest * (0.28 + 0.72 * Math.sqrt(node.size / most));
    }
  }

  drawEdges(context, theme, lit) {
    const isCrowded = this.edges.length > MOST_LIVE_EDGES, heaviest = d3.max(this.edges, (edge) => edge.weight);
    const line = (edge, isLit) => {
      const share = Math.sqrt(edge.weight / heaviest);
      // Hairlines are many times faster to draw than wider or dashed lines.
      const isHairline = isCrowded && !isLit;
      context.lineWidth = isHairline ? 1 / devicePixelRatio : 0.8 + 3.2 * share * share + isLit;
      context.globalAlpha = isLit ? 0.9 : isCrowded ? 0.04 + 0.6 * share : lit.length ? 0.28 : 0.3 + 0.3 * share;
      context.setLineDash(edge.isNovel && !isHairline ? [6, 4] : []);
      context.beginPath();
      context.moveTo(edge.a.left, edge.a.top);
      context.lineTo(edge.b.left, edge.b.top);
      context.stroke();
    };
    context.strokeStyle = theme("--edge");
    for (const edge of this.edges) line(edge, false);
    context.strokeStyle = theme("--accent");
    for (const edge of lit) line(edge, true);
    context.setLineDash([]);
  }

  /** Label the most important nodes first, each on a side where that covers no label and no leading node. */
  drawLabels(context, theme, litNodes, stageBox) {
    Object.assign(context, {
      font: `500 ${stageBox[2] < 500 ? 11.5 : 13}px ${theme("--sans")}`, textBaseline: "middle", lineJoin: "round",
      fillStyle: theme("--ink"), strokeStyle: theme("--page"), lineWidth: 4,
    });
    const taken = this.nodes.slice(0, UNCOVERED_NODES).map(({ left, top, radius }) => [left - radius, top - radius, left + radius, top + radius]);
    const isLit = (node) => !litNodes || litNodes.has(node);
    for (const node of this.nodes.toSorted((a, b) => isLit(b) - isLit(a))) {
      node.labelBox = null;
      if (taken.length >= UNCOVERED_NODES + MOST_LABELS || !overlap(stageBox, [node.left, node.top, node.left, node.top])) continue;
      const letters = [...node.label];
      const label = letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…` : node.label;
      const width = context.measureText(label).width + 6;
      const left = Math.max(0, Math.min(node.left - width / 2, stageBox[2] - width));
      const gap = node.radius + 1, level = node.top - LABEL_HEIGHT / 2;
      node.labelBox = [[left, node.top + gap], [left, node.top - gap - LABEL_HEIGHT], [node.left + gap, level], [node.left - gap - width, level]]
        .map(([x, y]) => [x, y, x + width, y + LABEL_HEIGHT])
        .find((box) => box[0] >= 0 && box[2] <= stageBox[2] && !taken.some((other) => overlap(box, other)));
      if (!node.labelBox) continue;
      taken.push(node.labelBox);
      context.globalAlpha = isLit(node) ? 1 : 0.75;
      context.strokeText(label, node.labelBox[0] + 3, node.labelBox[1] + LABEL_HEIGHT / 2);
      context.fillText(label, node.labelBox[0] + 3, node.labelBox[1] + LABEL_HEIGHT / 2);
    }
  }
}

/** Whether two boxes of left, top, right and bottom meet. */
function overlap(a, b) {
  return a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
}
