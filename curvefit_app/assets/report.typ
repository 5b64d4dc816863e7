// The layout of the PDF report. export/report.py gives the content as JSON, whose strings Typst
// shows as they are. Never `eval` them, and import no package: that would need the network.

#let report = json(bytes(sys.inputs.report))

#let accent = rgb("#1F4E79")
#let grey = rgb("#555555")
#let rule = 0.4pt + rgb("#BBBBBB")
#let size = 7.5pt
#let body-width = 176mm
#let stripe = rgb("#F4F6F9")
#let (page-width, page-height) = (a4: (210mm, 297mm), letter: (8.5in, 11in)).at(report.paper)
#let body-height = page-height - 28mm

#set document(title: report.title, author: report.program)
#set text(font: "DejaVu Sans", size: size, fill: rgb("#1A1A1A"), ligatures: false, overhang: false)
#set par(leading: 0.55em, spacing: 0.75em)
#set block(spacing: 0.75em)
#set page(
  width: page-width,
  height: page-height,
  margin: (x: (page-width - body-width) / 2, top: 12mm, bottom: 16mm),
  footer: context {
    set text(fill: grey, size: 7pt)
    let number = [Page #counter(page).display() of #counter(page).final().first()]
    grid(columns: (auto, 1fr, auto), gutter: 2em, report.program, report.source, number)
  },
)
#show heading: it => block(
  above: 1.3 * size,
  below: 0.7 * size,
  width: 100%,
  inset: (bottom: 0.4 * size),
  stroke: (bottom: 0.6pt + accent),
  sticky: true,
  text(size: 1.15 * size, fill: accent, it.body),
)

// Users' text, ready for the page. A word of more than `longest` characters may break anywhere, or
// it would run over its neighbours. Right-to-left words are closed with a left-to-right mark, or
// they would reverse the terms of an equation that follows them.
#let right-to-left = "[\p{Hebrew}\p{Arabic}\p{Syriac}\p{Thaana}\p{Nko}]"
#let right-to-left-words = regex(right-to-left + "(?:[\p{M} ]*" + right-to-left + ")*\p{M}*")
#let typeset(string, longest: 70) = (
  string
    .replace(regex("\S{" + str(longest + 1) + ",}"), word => word.text.clusters().join("\u{200B}"))
    .replace(right-to-left-words, words => words.text + "\u{200E}")
)

#let paragraphs(strings) = for string in strings { par(typeset(string)) }

#let results-table(data, width: body-width) = {
  // Numbers never wrap, so a table with many columns gets smaller text. Widths are in ems.
  let narrowest = data.numeric.enumerate().map(((i, numeric)) => {
    let longest = calc.max(..data.rows.map(row => row.at(i).len()))
    let heading = calc.max(..data.header.at(i).split(" ").map(word => word.clusters().len()))
    1.3 + 0.62 * calc.max(calc.min(heading, 16), if numeric { longest } else { calc.min(longest, 16) })
  })
  set text(size: calc.min(size, width / narrowest.sum()))
  let cell(string, numeric) = if numeric { box(string) } else { typeset(string, longest: 16) }
  table(
    columns: data.header.len(),
    inset: (x: 0.65em, y: 0.33em),
    align: (x, y) => (if data.numeric.at(x) { right } else { left }) + (if y == 0 { bottom } else { top }),
    stroke: (_, y) => if y == 0 { (bottom: rule) },
    fill: (_, y) => if y > 0 {
      if data.flagged.at(y - 1) { rgb("#FDE9DC") } else if calc.even(y) { stripe }
    },
    table.header(..data.header.map(name => text(fill: grey, typeset(name, longest: 16)))),
    ..data.rows.map(row => row.zip(data.numeric).map(pair => cell(..pair))).flatten(),
  )
}

// One function for each kind of block, under the tag that report.py gives it.
#let layouts = (
  figure: it => {
    block(above: 1.2em, breakable: false, {
      image(bytes(it.svgs.at(it.figure)), format: "svg", width: 100%)
      text(size: 7pt, fill: grey, it.caption)
    })
  },
  text: it => text(size: if it.prominent { 1.2 * size } else { size }, paragraphs(it.paragraphs)),
  verdict: it => {
    for (tone, words) in it.lines {
      if tone == "aside" {
        par(typeset(words))
        continue
      }
      let ground = rgb((pass: "#DFF3E4", fail: "#FDE5DF", caution: "#FFF3D6", plain: "#E8EEF4").at(tone))
      block(width: 100%, inset: 0.6em, spacing: 0.4em, fill: ground, text(size: 1.1 * size, strong(typeset(words))))
    }
    paragraphs(it.findings)
  },
  points: it => {
    let each = calc.ceil(it.table.rows.len() / 3)
    let part(rows) = results-table(it.table + (rows: rows), width: body-width / 3)
    grid(columns: (1fr,) * 3, ..it.table.rows.chunks(each).map(part))
  },
  signatures: it => block(breakable: false, above: 1em, {
    let space(caption, name: "") = (
      block(width: 100%, height: 9mm, inset: (bottom: 0.4em), stroke: (bottom: 0.5pt + grey), clip: true, align(bottom, typeset(name, longest: 24)))
        + block(above: 0.4em, text(size: 7pt, fill: grey, caption))
    )
    grid(
      columns: (3.3fr, 1.2fr, 0pt, 3.3fr, 1.2fr),
      column-gutter: 1.2em,
      space("Performed by: name and signature", name: it.analyst), space("Date"), [],
      space("Reviewed by: name and signature"), space("Date"),
    )
  }),
  table: it => {
    let is-long = it.table.rows.len() > 14
    block(breakable: is-long, {
      if it.table.rows != () { results-table(it.table) }
      paragraphs(it.table.notes)
    })
  },
  plate: it => block(breakable: false, {
    let count = it.rows.first().last().len()
    set text(size: if count > 24 { 5.5pt } else { 7pt })
    let well((label, fill, dark, excluded)) = table.cell(fill: rgb(fill), {
      set text(fill: white) if dark
      if excluded { strike[#label ×] } else { box(typeset(label)) }
    })
    table(
      columns: (2em,) + (1fr,) * count,
      align: center,
      inset: (x: 0pt, y: 0.4em),
      stroke: (x, y) => if x > 0 and y > 0 { rule },
      [],
      ..range(1, count + 1).map(str),
      ..it.rows.map(((letters, wells)) => (letters, wells.map(well))).flatten(),
    )
    for (colour, meaning) in it.legend [#text(fill: rgb(colour))[■] #meaning #h(1em)]
    [× excluded]
  }),
  numbers: it => grid(
    columns: (auto,) * 4,
    gutter: 2.5em,
    ..it.pairs.chunks(calc.ceil(it.pairs.len() / 4)).map(pairs => grid(
      columns: 2,
      column-gutter: 1em,
      align: (left, right),
      row-gutter: 0.5em,
      ..pairs.map(((name, value)) => (text(fill: grey, name), value)).flatten(),
    )),
  ),
  facts: it => grid(
    columns: (7em, 1fr),
    gutter: 0.5em,
    ..it.pairs.map(((name, fact)) => (text(fill: grey, typeset(name, longest: 14)), typeset(fact))).flatten(),
  ),
)

#let letterhead = {
  let titles = {
    if report.lab != "" { block(below: 0.9em, text(size: 10pt, weight: "bold", typeset(report.lab, longest: 40))) }
    block(text(size: 14pt, weight: "bold", fill: accent, typeset(report.title, longest: 40)))
    block(above: 1em, text(size: 9pt, fill: grey, typeset(report.subtitle)))
  }
  if report.logo == none { titles } else {
    let logo = image(bytes(report.logo), format: "png", width: 42mm, height: 14mm, fit: "contain")
    grid(columns: (1fr, auto), gutter: 2em, titles, logo)
  }
  let field(name, value) = [#text(fill: grey, typeset(name, longest: 20)) #h(0.4em) #value]
  if report.fields != () or report.comment != () {
    block(above: 1.2em, width: 100%, inset: 0.7em, fill: stripe, {
      grid(columns: (1fr,) * 3, gutter: 0.7em, ..report.fields.map(((name, value)) => field(name, typeset(value, longest: 24))))
      if report.comment != () { field("Comment", report.comment.map(typeset).join(linebreak())) }
    })
  }
}

#let body(figure, is-whole) = {
  letterhead
  for it in report.blocks.filter(it => is-whole or not it.at("optional", default: false)) {
    if it.heading != "" { heading(it.heading) }
    // An equation stays on the page of its coefficients.
    block(width: 100%, sticky: it.at("leads", default: false), breakable: it.type not in ("numbers", "points"), layouts.at(it.type)(it + (figure: figure)))
  }
}

// To keep to one page, the figure is lower, and then optional tables go. Measuring is as slow
// as laying out, so it is not tried when the tables alone are too long.
#let table-rows = report.blocks.filter(it => it.type == "table").map(it => it.table.rows.len())
#context {
  let fits(choice) = measure(body(..choice), width: body-width).height <= body-height
  let choice = if table-rows.sum(default: 0) < 40 { ((0, true), (1, true), (0, false), (1, false)).find(fits) }
  body(..if choice == none { (0, true) } else { choice })
}
