// The tree, twice: a map that zooms, and an outline that folds and takes the keyboard.

const MAP_LEVELS = 6;
const MAP_ROW = 27;
// Colours are spread over the part of the tree that is in view.
const hue = ({ first, last }, { top } = view) =>
  `--hue:${Math.round(150 + (150 * (first + last - 2 * top.first)) / (top.last - top.first))}`;
let rows = [];

function mapCells(node, left, width, level, pixels) {
  const room = (width * pixels) / 100;
  const chosen = node === view.node || (level === MAP_LEVELS - 1 && holds(node, view.node));
  const cell = element(
    "div",
    {
      class: chosen ? "cell chosen" : "cell",
      style: `left:${left}%;width:${width}%;top:${level * MAP_ROW}px;${hue(node)}`,
      title: `${node.path || "root"}: ${node.sample.slice(0, 10).map((word) => words[word]).join(" ")}`,
      onclick: () => (branches(node) ? zoom(node) : select(node)),
    },
    ...sampleText(node, room < 30 ? 0 : room / 20),
  );
  if (!branches(node) || level === MAP_LEVELS - 1) return [cell];
  const [zero, one] = node.children;
  const split = (width * zero.weight) / node.weight;
  return [
    cell,
    ...mapCells(zero, left, split, level + 1, pixels),
    ...mapCells(one, left + split, width - split, level + 1, pixels),
  ];
}

function zoomTrail() {
  const trail = lineage(view.top);
  const steps = trail.length > 5 ? [root, null, ...trail.slice(-3)] : trail;
  return steps.map((node) => {
    if (!node) return "…";
    const step = button(
      () => {
        zoom(node, view.node);
        byId("tree").focus();
      },
      node === root ? "Whole tree" : element("code", {}, node.path),
    );
    step.setAttribute("aria-current", node === view.top);
    return step;
  });
}

function toggle(node) {
  if (!view.open.delete(node)) view.open.add(node);
  select(node);
}

function outlineRow([node, depth]) {
  return element(
    "div",
    {
      id: `node-${node.id}`,
      class: "row",
      role: "treeitem",
      style: `--depth:${depth};${hue(node)}`,
      "aria-level": depth + 1,
      "aria-selected": node === view.node,
      "aria-expanded": branches(node) ? view.open.has(node) : null,
      onclick: (event) => {
        if (event.target.matches(".fold")) toggle(node);
        else if (event.detail === 2) zoom(node);
        else select(node);
      },
    },
    element("span", { class: "fold", "aria-hidden": true }),
    element("code", {}, node.path || "root"),
    element("span", { class: "sample" }, ...sampleText(node, 12)),
    element("small", {}, counted(node.size, "word")),
  );
}

function drawTree() {
  const listed = [];
  for (const pending = [[view.top, 0]]; pending.length; ) {
    const [node, depth] = pending.pop();
    listed.push([node, depth]);
    if (branches(node) && view.open.has(node)) {
      pending.push([node.children[1], depth + 1], [node.children[0], depth + 1]);
    }
  }
  rows = listed.map(([node]) => node);
  const tree = byId("tree");
  byId("map").replaceChildren(...mapCells(view.top, 0, 100, 0, byId("map").clientWidth));
  byId("zoom").replaceChildren(...zoomTrail());
  tree.replaceChildren(...listed.map(outlineRow));
  tree.setAttribute("aria-activedescendant", `node-${view.node.id}`);
  // Scroll the outline alone, and not the page, to the chosen row.
  const row = byId(`node-${view.node.id}`).getBoundingClientRect();
  const frame = tree.getBoundingClientRect();
  tree.scrollTop += Math.min(row.top - frame.top - 30, 0) + Math.max(row.bottom - frame.bottom + 30, 0);
}

byId("tree").onkeydown = (event) => {
  const { node, top } = view;
  const isOpen = branches(node) && view.open.has(node);
  const move = (step) => select(rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(node) + step))]);
  const action = {
    ArrowDown: () => move(1),
    ArrowUp: () => move(-1),
    PageDown: () => move(10),
    PageUp: () => move(-10),
    Home: () => move(-rows.length),
    End: () => move(rows.length),
    ArrowRight: () => (isOpen ? move(1) : branches(node) && toggle(node)),
    ArrowLeft: () => (isOpen ? toggle(node) : node !== top && select(node.parent)),
    " ": () => toggle(node),
    Enter: () => zoom(node),
    Escape: () => zoom(top.parent ?? root, node),
  }[event.key];
  if (action && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    action();
  }
};
