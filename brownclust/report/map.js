// The map: a few levels of the tree, each branch above its two halves.

const MAP_ROW = 27; // Pixels, as are the next two.
const NARROWEST_TEXT = 30;
const WORD_WIDTH = 20;
const TRAIL_END = 3; // A long trail of zooms shows only its last steps.

// Colours are spread over the part of the tree that is in view.
const hue = ({ first, last }, top) =>
  `--hue:${Math.round(150 + (150 * (first + last - 2 * top.first)) / (top.last - top.first))}`;

function openCell(node) {
  if (branches(node)) return zoomInto(node);
  select(node);
  revealDetails();
}

// `left` and `width` are percentages of the map, which is `pixels` wide.
function mapCells(node, left, width, level, pixels) {
  const room = (width * pixels) / 100;
  const isLowest = level === MAP_LEVELS - 1;
  const cell = element(
    "div",
    {
      class: node === view.node || (isLowest && holds(node, view.node)) ? "cell chosen" : "cell",
      style: `left:${left}%;width:${width}%;top:${level * MAP_ROW}px;${hue(node, view.top)}`,
      title: `${node.path || "root"}: ${node.sample.slice(0, 10).map((word) => words[word]).join(" ")}`,
      "data-branch": branches(node),
      onclick: () => openCell(node),
    },
    ...sampleText(node, room < NARROWEST_TEXT ? 0 : room / WORD_WIDTH),
  );
  if (!branches(node) || isLowest) return [cell];
  const [zero, one] = node.children;
  const split = (width * zero.weight) / node.weight;
  return [
    cell,
    ...mapCells(zero, left, split, level + 1, pixels),
    ...mapCells(one, left + split, width - split, level + 1, pixels),
  ];
}

function trailStep(node) {
  const zoomHere = () => {
    zoom(node);
    byId("tree").focus({ preventScroll: true }); // The button that had the focus is gone.
  };
  const step = button(zoomHere, node === root ? "Whole tree" : element("code", {}, node.path));
  step.setAttribute("aria-current", node === view.top);
  return step;
}

function drawMap() {
  const trail = lineage(view.top).map(trailStep);
  if (trail.length > TRAIL_END + 2) trail.splice(1, trail.length - TRAIL_END - 1, "…");
  byId("map").replaceChildren(...mapCells(view.top, 0, 100, 0, byId("map").clientWidth));
  byId("zoom").replaceChildren(...trail);
}
