// The outline: the tree as rows that fold, or a list of every class at the cut. It takes the keyboard.

const PAGE_ROWS = 10;
const outline = { box: byId("tree"), rows: [], drawn: "" };

function toggle(node) {
  if (!unfolded.delete(node)) unfolded.add(node);
  if (node === view.node) drawOutline();
  else select(node, "outline");
}

function outlineRow({ node, depth }) {
  return element(
    "div",
    {
      id: `node-${node.id}`,
      class: "row",
      role: "treeitem",
      style: `--depth:${depth};${hue(node, view.listing ? root : view.top)}`,
      "aria-level": depth + 1,
      "aria-selected": false,
      "aria-expanded": branches(node) ? unfolded.has(node) : null,
      onclick: (event) => {
        if (event.target.matches(".fold") && branches(node)) toggle(node);
        else if (event.detail === 2) zoomInto(node);
        else select(node);
      },
    },
    element("span", { class: "fold", "aria-hidden": true }),
    element("code", {}, node.path || "root"),
    element("span", { class: "sample" }, ...sampleText(node, 12)),
    element("small", {}, counted(node.size, "word")),
  );
}

function treeRows() {
  const rows = [];
  const pending = [{ node: view.top, depth: 0 }];
  while (pending.length) {
    const { node, depth } = pending.pop();
    rows.push({ node, depth });
    if (branches(node) && unfolded.has(node)) {
      const [zero, one] = node.children;
      pending.push({ node: one, depth: depth + 1 }, { node: zero, depth: depth + 1 });
    }
  }
  return rows;
}

// Scrolls the outline alone, and not the page. A row that shows at all stays under the pointer.
function scrollToRow(row, whole) {
  const { top, bottom, height } = row.getBoundingClientRect();
  const frame = outline.box.getBoundingClientRect();
  if (!whole && bottom > frame.top && top < frame.bottom) return;
  outline.box.scrollTop += Math.min(top - frame.top - height, 0) + Math.max(bottom - frame.bottom + height, 0);
}

function drawOutline() {
  const rows = view.listing ? classesAtCut().map((node) => ({ node, depth: 0 })) : treeRows();
  const drawn = `${view.cut} ${rows.map(({ node }) => node.id)}`;
  const isNew = drawn !== outline.drawn;
  if (isNew) outline.box.replaceChildren(...rows.map(outlineRow));
  Object.assign(outline, { rows: rows.map(({ node }) => node), drawn });

  byId("show-tree").setAttribute("aria-pressed", !view.listing);
  byId("show-classes").setAttribute("aria-pressed", view.listing);
  byId("show-classes").textContent = `All ${figure(view.cut)} classes`;
  outline.box.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", false);
  const row = byId(`node-${view.node.id}`); // A list of classes has no row for a branch.
  outline.box.setAttribute("aria-activedescendant", row?.id ?? "");
  row?.setAttribute("aria-selected", true);
  if (row) scrollToRow(row, isNew);
}

function moveInOutline(step) {
  const { rows } = outline;
  const node = rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(view.node) + step))];
  select(node, "outline");
  scrollToRow(byId(`node-${node.id}`), true);
}

outline.box.onkeydown = (event) => {
  const { node, top, listing } = view;
  const folds = branches(node) && !listing;
  const isOpen = folds && unfolded.has(node);
  const action = {
    ArrowDown: () => moveInOutline(1),
    ArrowUp: () => moveInOutline(-1),
    PageDown: () => moveInOutline(PAGE_ROWS),
    PageUp: () => moveInOutline(-PAGE_ROWS),
    Home: () => moveInOutline(-Infinity),
    End: () => moveInOutline(Infinity),
    ArrowRight: () => (isOpen ? moveInOutline(1) : folds && toggle(node)),
    ArrowLeft: () => (isOpen ? toggle(node) : node !== top && !listing && select(node.parent, "outline")),
    " ": () => folds && toggle(node),
    Enter: () => zoomInto(node),
  }[event.key];
  if (action && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    action();
  }
};

byId("show-tree").onclick = () => change({ listing: false });
byId("show-classes").onclick = () => change({ listing: true });
