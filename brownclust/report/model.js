// The data, the view's state, and what changes that state.
// Nodes 0 to C-1 are the classes, and merge i makes node C + i. Words are numbered by falling count.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const words = data.words.split("\n");
const classes = data.merges.length + 1;
const nearest = atob(data.nearest);
const SAMPLE = 24;

const nodes = data.paths.map((path, id) => ({ id, path, first: id, last: id, size: 0, count: 0, sample: [] }));
data.labels.forEach((label, word) => {
  const node = nodes[label];
  node.size += 1;
  node.count += data.counts[word];
  if (node.sample.length < SAMPLE) node.sample.push(word);
});
for (const node of nodes) {
  if (node.id < classes) {
    node.weight = Math.sqrt(node.count + 1); // Its width in the map, where rare classes must still show.
    continue;
  }
  const [zero, one] = (node.children = data.merges[node.id - classes].map((id) => nodes[id]));
  zero.parent = one.parent = node;
  node.first = zero.first;
  node.last = one.last;
  for (const sum of ["size", "count", "weight"]) node[sum] = zero[sum] + one[sum];
  node.sample = [...zero.sample, ...one.sample].sort((a, b) => a - b).slice(0, SAMPLE);
}
const root = nodes.at(-1);
const view = { cut: classes, top: root, node: root, word: null, open: new Set() };

const branches = (node) => node.id >= 2 * classes - view.cut;
const holds = (node, other) => node.first <= other.first && other.last <= node.last;
const lineage = (node) => {
  const line = [];
  for (let above = node; above; above = above.parent) line.push(above);
  return line.reverse();
};
// The node itself, or the class that holds it at this cut.
const atCut = (node) => lineage(node).find((above) => !branches(above)) ?? node;
const wordPath = (word) => nodes[data.labels[word]].path + (data.suffixes?.[word] ?? "");

function neighbours(word) {
  const each = nearest.length / words.length;
  const candidates = data.candidates[data.labels[word]];
  const places = Array.from(nearest.slice(word * each, (word + 1) * each), (place) => place.charCodeAt(0));
  return places.filter((place) => place < candidates.length).map((place) => candidates[place]);
}

function members(node, most) {
  const found = [];
  for (let word = 0; word < words.length && found.length < most; word++) {
    if (node.first <= data.labels[word] && data.labels[word] <= node.last) found.push(word);
  }
  return found;
}

// Unfold the largest branches under a node, enough to fill a screen.
function unfold(node) {
  const shown = [node];
  for (let step = 0; step < 9; step++) {
    const [widest] = shown.filter(branches).sort((a, b) => b.weight - a.weight);
    if (!widest) break;
    view.open.add(widest);
    shown.splice(shown.indexOf(widest), 1, ...widest.children);
  }
}

function select(node, word = null) {
  view.node = atCut(node);
  view.word = word;
  if (!branches(view.top) || !holds(view.top, view.node)) view.top = root;
  for (const above of lineage(view.node).slice(0, -1)) view.open.add(above);
  drawTree();
  drawDetails();
}

function selectWord(word) {
  const node = nodes[data.labels[word]];
  view.top = lineage(atCut(node)).at(-6) ?? root;
  select(node, word);
}

function zoom(node, chosen = node) {
  view.top = branches(node) ? node : node.parent;
  unfold(view.top);
  select(chosen, chosen === view.node ? view.word : null);
}

// Users' words reach the page only through `append`, as text.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made[name] = value;
    else if (value !== null) made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

const figure = new Intl.NumberFormat("en").format;
const counted = (count, one, many = one + "s") => `${figure(count)} ${count === 1 ? one : many}`;
const wordText = (word) => element("bdi", {}, words[word]);
const sampleText = (node, most) => node.sample.slice(0, most).flatMap((word) => [wordText(word), " "]);
const button = (onclick, ...children) => element("button", { type: "button", onclick }, ...children);
