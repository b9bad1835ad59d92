// Renders speedups as an SVG bar chart with a logarithmic axis.
import { formatSpeedup } from './report.mjs'

const PLOT_LEFT = 220
const PLOT_TOP = 50
const PLOT_WIDTH = 460
const ROW_HEIGHT = 30
const AXIS_TICKS = [1, 2, 5, 10, 20, 50, 100, 200]
const SERIES = [
  { label: 'sync', color: '#1f6fb2' },
  { label: 'async', color: '#e08a1e' },
]

/**
 * @param {number} speedup
 * @param {number} maxSpeedup
 */
function computeX(speedup, maxSpeedup) {
  const offset = (PLOT_WIDTH * Math.log(Math.max(speedup, 1))) / Math.log(maxSpeedup)
  return Math.round(PLOT_LEFT + offset)
}

/** @param {{ name: string, speedups: number[] }[]} results `speedups` is in the order of `SERIES`. */
export function renderChart(results) {
  const maxSpeedup = Math.max(10, ...results.flatMap(({ speedups }) => speedups))
  const plotBottom = PLOT_TOP + ROW_HEIGHT * results.length
  const lines = [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${PLOT_LEFT + PLOT_WIDTH + 50} ${plotBottom + 28}" font-family="sans-serif" font-size="12">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    '<text x="12" y="20" font-weight="bold">Speedup over the fastest peer, with pauses between calls (log scale)</text>',
  ]

  for (const [seriesIndex, { label, color }] of SERIES.entries()) {
    lines.push(`<text x="${PLOT_LEFT + seriesIndex * 60}" y="40" fill="${color}">■ ${label}</text>`)
  }

  for (const tick of AXIS_TICKS.filter((value) => value <= maxSpeedup)) {
    const x = computeX(tick, maxSpeedup)
    const gridLine = `<path d="M${x} ${PLOT_TOP}V${plotBottom}" stroke="#ddd"/>`
    lines.push(`${gridLine}<text x="${x}" y="${plotBottom + 16}" text-anchor="middle">${tick}x</text>`)
  }

  for (const [rowIndex, { name, speedups }] of results.entries()) {
    const rowTop = PLOT_TOP + rowIndex * ROW_HEIGHT
    lines.push(`<text x="${PLOT_LEFT - 8}" y="${rowTop + 17}" text-anchor="end">${name}</text>`)
    for (const [seriesIndex, speedup] of speedups.entries()) {
      const x = computeX(speedup, maxSpeedup)
      const y = rowTop + 2 + seriesIndex * 12
      const bar = `<rect x="${PLOT_LEFT}" y="${y}" width="${x - PLOT_LEFT}" height="11" fill="${SERIES[seriesIndex].color}"/>`
      lines.push(`${bar}<text x="${x + 4}" y="${y + 9}" font-size="10">${formatSpeedup(speedup)}</text>`)
    }
  }

  lines.push('</svg>\n')
  return lines.join('\n')
}
