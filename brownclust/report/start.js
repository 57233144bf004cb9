// The cut, the theme, and the first view.

function cutAt(wanted) {
  view.cut = Math.max(2, Math.min(classes, Math.round(wanted) || view.cut));
  const ami = data.amis[view.cut - 1];
  byId("cut").value = byId("cut-number").value = view.cut;
  byId("cut-note").textContent = `classes · AMI ${ami.toFixed(3)} bits`;
  select(view.word === null ? view.node : nodes[data.labels[view.word]], view.word);
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
  byId("theme").onclick = () => setTheme(!dark);
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setTheme(prefersDark.matches);
setTheme(prefersDark.matches);

byId("cut").max = byId("cut-number").max = classes;
byId("cut").oninput = byId("cut-number").onchange = (event) => cutAt(event.target.valueAsNumber);
byId("summary").textContent = [
  `${counted(words.length, "word")} in ${counted(classes, "class", "classes")}`,
  counted(root.count, "token"),
].join(" · ");
window.onresize = drawTree;
unfold(root);
cutAt(classes);
