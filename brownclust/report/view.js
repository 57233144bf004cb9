// What is in view, and the actions that change it.

const MAP_LEVELS = 6;
const UNFOLDED = 9; // Branches opened by a zoom: enough to fill a screen.

// `picked` and `zoomed` are what the user asked for, and a cut leaves them alone.
// `node` and `top` are what the cut shows of them. Until something is `zoomed`, the map follows `node`.
const view = { cut: classes, word: null, picked: root, zoomed: null, listing: false, node: root, top: root };
const unfolded = new Set();

const branches = (node) => node.id >= 2 * classes - view.cut;
// The node itself, or the class that holds it at this cut.
const atCut = (node) => lineage(node).find((above) => !branches(above)) ?? node;
const classesAtCut = () =>
  nodes.filter((node) => !branches(node) && branches(node.parent)).sort((a, b) => a.first - b.first);
// The zoom that shows a node in the map's last row.
const around = (node) => lineage(node).at(-MAP_LEVELS) ?? root;
const limitedCut = (wanted) => Math.max(2, Math.min(classes, Math.round(wanted)));

function unfold(node) {
  const shown = [node];
  for (let step = 0; step < UNFOLDED; step++) {
    const [widest] = shown.filter(branches).sort((a, b) => b.weight - a.weight);
    if (!widest) break;
    unfolded.add(widest);
    shown.splice(shown.indexOf(widest), 1, ...widest.children);
  }
}

function draw() {
  view.node = atCut(view.picked);
  const { zoomed } = view;
  view.top = zoomed && branches(zoomed) && holds(zoomed, view.node) ? zoomed : around(view.node);
  for (const above of lineage(view.node).slice(0, -1)) unfolded.add(above);
  drawMap();
  drawOutline();
  drawDetails();
  drawCut();
}

// Every action ends here. Changes that name the same `gesture`, one after another, are one step of history.
function change(changes, gesture = null) {
  Object.assign(view, changes);
  draw();
  remember(gesture);
}

function select(node, gesture = null) {
  const zoomed = holds(view.top, node) ? view.top : null;
  change({ picked: node, word: null, zoomed }, gesture);
}

function selectWord(word) {
  change({ picked: classOf(word), word, zoomed: null });
}

function zoom(node) {
  const zoomed = branches(node) ? node : node.parent;
  unfold(zoomed);
  change({ zoomed });
}

function zoomInto(node) {
  if (node !== view.node) Object.assign(view, { picked: node, word: null });
  zoom(node);
}

const zoomOut = () => zoom(view.top.parent ?? root);
