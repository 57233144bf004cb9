// The cut: its controls, and the figures and plots that follow it.

const CURVE_POINTS = 80;
const LEAST_CURVE_HEIGHT = 0.001; // Bits. Classes may keep no information at all.

const amiAt = (cut) => data.amis[cut - 1];
// The curve spreads 1 to C classes over a log scale. Places on it are percentages.
const across = (cut) => (100 * Math.log(cut)) / Math.log(classes);
const cutAcross = (percent) => Math.round(classes ** (percent / 100));
const down = (cut) => 100 - (100 * amiAt(cut)) / Math.max(amiAt(classes), LEAST_CURVE_HEIGHT);

function cutAt(wanted) {
  if (Number.isNaN(wanted)) return;
  view.cut = limitedCut(wanted);
  if (view.word === null) unfold(view.top);
  change({}, "cut");
}

function drawCurve() {
  const cuts = Array.from({ length: CURVE_POINTS + 1 }, (_, step) => cutAcross((100 * step) / CURVE_POINTS));
  const points = cuts.map((cut) => `${across(cut)},${down(cut)}`).join(" ");
  const ticks = [classes];
  for (let cut = 1; across(cut) < 85; cut *= 10) ticks.push(cut); // The last tick needs room.
  byId("curve").prepend(
    shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, shape("polyline", { points })),
    ...ticks.map((cut) => element("span", { class: "tick", style: `left:${across(cut)}%` }, figure(cut))),
    element("span", { class: "level", style: "top:0" }, amiAt(classes).toFixed(2)),
    element("span", { class: "level", style: "top:100%" }, "0"),
  );
}

// How many classes have 1 word, 2 to 3, 4 to 7, and so on.
function sizeBars() {
  const powers = classesAtCut().map(({ size }) => Math.floor(Math.log2(size)));
  const tally = Array(Math.floor(Math.log2(root.size)) + 1).fill(0);
  for (const power of powers) tally[power] += 1;
  const [first, last, most] = [tally.findIndex(Boolean), tally.findLastIndex(Boolean), Math.max(...tally)];
  const sizes = (power) => (power ? `${figure(2 ** power)} to ${figure(2 ** (power + 1) - 1)} words` : "1 word");
  const bar = (count, power) =>
    element(
      "div",
      { class: "context", style: `--share:${(100 * count) / most}%` },
      element("span", { class: "sample" }, sizes(power)),
      element("small", {}, counted(count, "class", "classes")),
    );
  return tally.map(bar).slice(first, last + 1);
}

function drawCut() {
  const { cut } = view;
  const ami = `AMI ${amiAt(cut).toFixed(3)} bits`;
  const whole = cut === classes ? "" : ` (cut from ${figure(classes)})`;
  byId("summary").textContent =
    `${counted(words.length, "word")} in ${figure(cut)} classes${whole} · ${counted(root.count, "token")}`;
  byId("cut").value = cut;
  const isTyped = limitedCut(byId("cut-number").valueAsNumber) === cut; // The 1 of 100 must stay as typed.
  if (!isTyped) byId("cut-number").value = cut;
  byId("cut-note").textContent = `classes · ${ami}`;
  byId("mark").style.left = `${across(cut)}%`;
  byId("mark").style.top = `${down(cut)}%`;
  byId("mark-note").textContent = `${figure(cut)} classes keep ${ami}`;
  byId("sizes-title").textContent = `Sizes of the ${figure(cut)} classes`;
  byId("sizes").replaceChildren(...sizeBars());
}

byId("cut").max = byId("cut-number").max = classes;
byId("cut").oninput = byId("cut-number").oninput = (event) => cutAt(event.target.valueAsNumber);
byId("cut-number").onchange = (event) => (event.target.value = view.cut);
byId("curve").onclick = (event) => {
  const { left, width } = byId("curve").getBoundingClientRect();
  cutAt(cutAcross((100 * (event.clientX - left)) / width));
};
