#pragma once

#include <string_view>

/// The parts of a report that are the same in all.
namespace tepui::tool {

constexpr std::string_view report_style = R"(
:root { color-scheme: light dark; --rule: #8884; --faint: #888; --mark: #fc46; --plot: #38c; }
body { font: 14px/1.4 system-ui, sans-serif; margin: 1.5em; }
h1 { font-size: 1.4em; }
h2 { font-size: 1.15em; margin: 1.5em 0 .5em; overflow-wrap: anywhere; }
h3 { font-size: 1em; margin: 0 0 .3em; }
p { margin: .3em 0; }
.columns { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(26em, 1fr);
   grid-template-rows: auto auto; gap: .5em 1em; overflow-x: auto; }
.summary { align-self: end; }
.figures { color: var(--faint); }
.figures b { color: CanvasText; }
.code { font: 12px/1.35 ui-monospace, monospace; white-space: pre; overflow: auto; max-height: 70vh;
   border: 1px solid var(--rule); position: relative; tab-size: 4; }
.code div { min-width: max-content; padding-right: .5em; }
.code div::before { content: attr(data-margin); display: inline-block; width: 5ch; margin-right: 1.5ch;
   text-align: right; color: var(--faint); }
.code [data-line] { cursor: pointer; }
.source div:not([data-line]), .label { color: var(--faint); }
.code .name { font-weight: bold; border-bottom: 1px solid var(--rule); }
.lit { background: var(--mark); }
svg { display: block; width: 100%; height: 64px; border-bottom: 1px solid var(--faint); cursor: crosshair; }
svg path { fill: var(--plot); opacity: .7; }
svg rect { fill: orange; }
)";

constexpr std::string_view report_script = R"(
function light(section, line) {
   section.querySelectorAll('.lit').forEach(row => row.classList.remove('lit'));
   section.querySelectorAll('rect').forEach(mark => mark.remove());
   for (const column of section.querySelectorAll('.code')) {
      const plot = column.previousElementSibling.querySelector('svg');
      for (const row of column.querySelectorAll(`[data-line="${line}"]`)) {
         row.classList.add('lit');
         plot?.insertAdjacentHTML('afterbegin', `<rect x="${row.dataset.index}" width="1" height="100%"/>`);
      }
   }
}
function reveal(row) {
   row?.parentElement.scrollTo({top: row.offsetTop - row.parentElement.clientHeight / 3});
}
for (const section of document.querySelectorAll('section')) {
   section.addEventListener('mouseover', event => {
      if (event.target.dataset.line)
         light(section, event.target.dataset.line);
   });
   section.addEventListener('click', event => {
      let row = event.target;
      const plot = row.closest('svg');
      if (plot) {
         const box = plot.getBoundingClientRect();
         const index = Math.floor((event.clientX - box.left) / box.width * plot.viewBox.baseVal.width);
         row = plot.parentElement.nextElementSibling.querySelector(`[data-index="${index}"]`);
         reveal(row);
      }
      if (!row?.dataset.line)
         return;
      light(section, row.dataset.line);
      for (const column of section.querySelectorAll('.code')) {
         if (column !== row.parentElement)
            reveal(column.querySelector('.lit'));
      }
   });
}
for (const source of document.querySelectorAll('.source'))
   reveal(source.querySelector('[data-line]'));
)";

} // namespace tepui::tool
