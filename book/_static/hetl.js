// Interactive charts, and a hint on whatever scrolls sideways.

const LIBRARY = new URL("vega.js", document.currentScript.src);
const NARROWEST_PANEL = 300;
const AXIS_WIDTH = 62;

function hintAtScrolling(box) {
  const hint = Object.assign(document.createElement("div"), {
    className: "hetl-hint",
    textContent: "scroll sideways for more →",
    hidden: true,
  });
  (box.closest(".math, .highlight") ?? box).before(hint);
  const observer = new ResizeObserver(() => {
    hint.hidden = !box.classList.toggle("hetl-overflows", box.scrollWidth > box.clientWidth + 1);
  });
  for (const element of [box, ...box.children]) observer.observe(element);
}

// Lay the chart's panels out for the width of the page, one under another on a phone.
function fitted(chart, width) {
  const panels = chart.concat ?? [chart];
  const columns = Math.max(1, Math.min(panels.length, Math.floor(width / NARROWEST_PANEL), 2));
  for (const panel of panels) panel.width = Math.floor(width / columns) - AXIS_WIDTH - 10 * columns;
  if (chart.concat) chart.columns = columns;
  return chart;
}

// If anything here fails, the static figure stays.
async function drawChart(figure) {
  const holder = figure.appendChild(document.createElement("div"));
  const legend = { orient: "top", labelFontSize: 12, titleFontSize: 12, columns: 2, labelLimit: 170 };
  const config = { legend, axis: { labelFontSize: 11, titleFontSize: 12, titleFontWeight: "normal" } };
  let drawn, width;
  const draw = async () => {
    if (width === figure.clientWidth) return;
    width = figure.clientWidth;
    drawn?.finalize();
    const chart = fitted(JSON.parse(figure.dataset.chart), width);
    drawn = await vegaEmbed(holder, chart, { actions: false, renderer: "svg", config });
    figure.classList.add("live");
  };
  await draw();
  // Drawing changes the figure's height, which must not happen inside the observer's own callback.
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(figure);
}

addEventListener("load", async () => {
  const figures = document.querySelectorAll("[data-chart]");
  if (figures.length) {
    const onload = () => figures.forEach(drawChart);
    document.head.append(Object.assign(document.createElement("script"), { src: LIBRARY, onload }));
  }
  // A phone would squeeze a sentence in a table to one word a line.
  for (const cell of document.querySelectorAll("article table.table td"))
    cell.classList.toggle("prose", cell.textContent.length > 60);
  await window.MathJax?.startup?.promise;
  const boxes = ".hetl-table, .hetl-figure, .pst-scrollable-table-container, div.math mjx-container, .highlight pre";
  document.querySelector("article")?.querySelectorAll(boxes).forEach(hintAtScrolling);
});
