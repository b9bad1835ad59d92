//! Tables that fit the terminal width.

use tabled::builder::Builder;
use tabled::settings::width::Truncate;
use tabled::settings::{Color, Padding, Span};
use unicode_width::UnicodeWidthStr;

use super::terminal::{Style, Terminal, escape_control_characters};

const COLUMN_GAP: usize = 2;
const MIN_COLUMN_WIDTH: usize = 12;
/// Output without a terminal width also has a limit, so that one inline script does not widen every row.
const PIPE_TABLE_WIDTH: usize = 200;
const PIPE_MIN_COLUMN_WIDTH: usize = 60;

pub struct Cell {
    /// One line, with control characters escaped.
    text: String,
    style: Style,
}

impl Cell {
    pub fn new(text: impl AsRef<str>) -> Self {
        Cell::new_styled(text, Style::Plain)
    }

    pub fn new_styled(text: impl AsRef<str>, style: Style) -> Self {
        let text = escape_control_characters(text.as_ref()).replace('\n', "\\n").replace('\t', " ");
        Cell { text, style }
    }
}

enum Row {
    /// Spans all columns.
    Heading(Cell),
    Cells(Vec<Cell>),
}

#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
}

impl Table {
    pub fn from_titles(titles: &[&str]) -> Self {
        let cells = titles.iter().map(|title| Cell::new_styled(title, Style::Dim));
        Table { rows: vec![Row::Cells(cells.collect())] }
    }

    pub fn push_heading(&mut self, text: &str) {
        self.rows.push(Row::Heading(Cell::new_styled(text, Style::Bold)));
    }

    pub fn push_row(&mut self, cells: Vec<Cell>) {
        self.rows.push(Row::Cells(cells));
    }

    pub fn remove_column(&mut self, column_index: usize) {
        for row in &mut self.rows {
            if let Row::Cells(cells) = row {
                cells.remove(column_index);
            }
        }
    }

    pub fn write_to(&self, terminal: &mut Terminal) {
        let mut grid = self.build_grid(terminal.get_width());
        grid.with(tabled::settings::Style::empty());
        grid.with(Padding::new(0, COLUMN_GAP, 0, 0));
        for (row_index, row) in self.rows.iter().enumerate() {
            let cells = match row {
                Row::Heading(cell) => {
                    // A span of 0 extends over the whole row.
                    grid.modify((row_index, 0), Span::column(0));
                    std::slice::from_ref(cell)
                }
                Row::Cells(cells) => cells,
            };
            for (column_index, cell) in cells.iter().enumerate() {
                let style = terminal.get_ansi_style(cell.style);
                if !style.is_plain() && !cell.text.is_empty() {
                    grid.modify((row_index, column_index), Color::new(format!("{style}"), format!("{style:#}")));
                }
            }
        }
        for line in grid.to_string().lines() {
            terminal.write_raw_line(line.trim_end_matches(' '));
        }
    }

    fn build_grid(&self, terminal_width: Option<usize>) -> tabled::Table {
        let column_widths = self.compute_column_widths(terminal_width);
        let mut builder = Builder::new();
        for row in &self.rows {
            match row {
                Row::Heading(cell) => {
                    builder.push_record([truncate_to_width(&cell.text, terminal_width.unwrap_or(usize::MAX))]);
                }
                Row::Cells(cells) => {
                    let texts =
                        cells.iter().zip(&column_widths).map(|(cell, width)| truncate_to_width(&cell.text, *width));
                    builder.push_record(texts);
                }
            }
        }
        builder.build()
    }

    /// Narrows the widest column until the table fits, or until every column is at the minimum width.
    fn compute_column_widths(&self, terminal_width: Option<usize>) -> Vec<usize> {
        let table_width = terminal_width.unwrap_or(PIPE_TABLE_WIDTH);
        let min_width = terminal_width.map_or(PIPE_MIN_COLUMN_WIDTH, |width| (width / 8).clamp(2, MIN_COLUMN_WIDTH));
        let mut widths = Vec::new();
        for row in &self.rows {
            let Row::Cells(cells) = row else { continue };
            widths.resize(widths.len().max(cells.len()), 0);
            for (width, cell) in widths.iter_mut().zip(cells) {
                *width = cell.text.width().clamp(*width, table_width);
            }
        }
        let gap_width = COLUMN_GAP * widths.len().saturating_sub(1);
        while widths.iter().sum::<usize>() + gap_width > table_width {
            match widths.iter_mut().max() {
                Some(widest) if *widest > min_width => *widest -= 1,
                _ => break,
            }
        }
        widths
    }
}

fn truncate_to_width(text: &str, max_width: usize) -> String {
    if text.width() <= max_width {
        return text.to_owned();
    }
    let prefix_width = max_width.saturating_sub(1);
    let mut prefix = Truncate::truncate(text, prefix_width).into_owned();
    // `tabled` replaces a cut wide character with U+FFFD, and undercounts an emoji with a variation selector.
    while !text.starts_with(&prefix) || prefix.width() > prefix_width {
        prefix.pop();
    }
    prefix + "…"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truncation_never_splits_a_wide_character_or_exceeds_the_width() {
        assert_eq!(truncate_to_width("审计日志", 8), "审计日志");
        assert_eq!(truncate_to_width("审计日志", 7), "审计日…");
        assert_eq!(truncate_to_width("审计日志", 6), "审计…");
        for max_width in 1..8 {
            assert!(truncate_to_width(&"❤\u{fe0f}".repeat(4), max_width).width() <= max_width);
        }
    }

    #[test]
    fn a_heading_spans_the_columns_and_lines_have_no_trailing_spaces() {
        let mut table = Table::from_titles(&["NAME", "STATE"]);
        table.push_heading("A heading");
        table.push_row(vec![Cell::new("a\nb"), Cell::new("")]);
        let mut terminal = Terminal::default();
        table.write_to(&mut terminal);
        assert_eq!(terminal.into_text(), "NAME  STATE\nA heading\na\\nb\n");
    }
}
