// The theme, the keys and clicks of the whole page, and the first view.

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
  byId("theme").onclick = () => setTheme(!dark);
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setTheme(prefersDark.matches);
setTheme(prefersDark.matches);

const showHelp = () => byId("help").showModal();
byId("show-help").onclick = showHelp;
byId("help").onclick = (event) => {
  if (event.target === byId("help")) byId("help").close(); // The click was on the backdrop.
};

document.onkeydown = (event) => {
  if (byId("help").open || event.isComposing || event.ctrlKey || event.metaKey) return;
  const outsideSearch = event.target === search.box ? {} : { "/": () => search.box.select(), "?": showHelp };
  const action = { ...outsideSearch, Escape: search.list.hidden ? zoomOut : closeMatches }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
};

// The first click of a double click often redraws the page. The second must not act on what has taken its place.
let firstClicked = null;
function dropStrayClick(event) {
  if (event.detail <= 1) firstClicked = event.target;
  else if (event.target !== firstClicked) {
    event.preventDefault();
    event.stopPropagation();
  }
}
document.addEventListener("click", dropStrayClick, { capture: true });

window.onresize = drawMap;
window.onpopstate = followAddress;
drawCurve();
followAddress();
