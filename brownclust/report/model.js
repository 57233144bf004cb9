// The words and their tree.
// Nodes 0 to C-1 are the classes, and merge i makes node C + i. Words are numbered by falling count.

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

const holds = (node, other) => node.first <= other.first && other.last <= node.last;
const classOf = (word) => nodes[data.labels[word]];
const wordPath = (word) => classOf(word).path + (data.suffixes?.[word] ?? "");

// The nodes from the root down to this one.
function lineage(node) {
  const line = [];
  for (let above = node; above; above = above.parent) line.push(above);
  return line.reverse();
}

// The highest node whose path starts with these bits, or else the class whose words' paths may go on with them.
function nodeAt(bits) {
  const agrees = ({ path }) => path.startsWith(bits) || bits.startsWith(path);
  let node = root;
  while (node?.children && node.path.length < bits.length) node = node.children.find(agrees);
  return node && agrees(node) ? node : null;
}

function neighbours(word) {
  const each = nearest.length / words.length;
  const candidates = data.candidates[data.labels[word]];
  const places = Array.from(nearest.slice(word * each, (word + 1) * each), (place) => place.charCodeAt(0));
  return places.filter((place) => place < candidates.length).map((place) => candidates[place]);
}

function members(node, most = Infinity) {
  const found = [];
  for (let word = 0; word < words.length && found.length < most; word++) {
    if (holds(node, classOf(word))) found.push(word);
  }
  return found;
}
