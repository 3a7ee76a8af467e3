/** Okabe and Ito's colours, which most people with a colour-vision deficiency can tell apart. */
const COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#b8a900', '#888888'];

export const STYLE = `
:root { color-scheme: light dark; --ink: #1c2430; --soft: #5b6675; --rule: #dde2e8; --paper: #fff; }
@media (prefers-color-scheme: dark) { :root { --ink: #e6eaf0; --soft: #9aa6b5; --rule: #333c48; --paper: #14181e; } }
body { max-width: 62rem; margin: 0 auto; padding: 2rem 1.25rem 4rem; font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); }
h1 { font-size: 1.7rem; margin: 0; }
h2 { font-size: 1.15rem; margin: 2.5rem 0 .5rem; }
p { color: var(--soft); }
.scroll { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem 1.1rem .3rem 0; text-align: left; border-bottom: 1px solid var(--rule); }
th { color: var(--soft); font-weight: 600; vertical-align: bottom; }
.number { text-align: right; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 26rem), 1fr)); gap: 1rem; }
figure { margin: 0; padding: 1rem; border: 1px solid var(--rule); border-radius: 8px; break-inside: avoid; }
figcaption { font-weight: 600; }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; margin-bottom: .5rem; font-size: 13px; color: var(--soft); }
i { display: inline-block; height: 10px; margin-right: .4rem; border-radius: 2px; background: var(--series); print-color-adjust: exact; }
.legend i { width: 10px; }
.bars { display: grid; grid-template-columns: 40% 1fr; gap: .6rem; align-items: center; margin: 0; font-size: 13px; line-height: 1.25; }
.bars dt { overflow-wrap: anywhere; }
.bars dd { margin: 0; white-space: nowrap; }
svg { display: block; width: 100%; font-size: 13px; }
.grid { stroke: var(--rule); }
.now { stroke: var(--soft); stroke-dasharray: 4 4; }
.cost { stroke: var(--series); stroke-width: 2.5; stroke-linecap: round; }
.crossing { fill: var(--paper); stroke: var(--ink); stroke-width: 2; }
.tick { fill: var(--soft); }
.label { fill: var(--ink); font-weight: 600; stroke: var(--paper); stroke-width: 4; paint-order: stroke; }
${COLOURS.map((colour, i) => `.s${i} { --series: ${colour}; }`).join('\n')}
`;
