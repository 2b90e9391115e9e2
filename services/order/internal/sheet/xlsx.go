package sheet

import (
	"archive/zip"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

// Excel's limit for a sheet, less the headings. It also bounds the temporary file, at a little over 1 GB.
const maxRows = excelize.TotalRows - 1

// workbookSlots bounds the workbooks that the process has open, since each buffers tens of megabytes
// beside the checkouts.
var workbookSlots = make(chan struct{}, 2)

var sheetName = locale.Text{"거래 내역", "Transactions"}

// workbook writes rows through excelize's stream writer, which keeps them in a temporary file.
// Text is stored as text, so none of it can be a formula.
type workbook struct {
	file   *excelize.File
	lang   locale.Lang
	stream *excelize.StreamWriter
	rows   int // below the headings

	headingStyle, wonStyle, timeStyle int
}

func writeXLSX(w io.Writer, lang locale.Lang, lines rows, limit int) (err error) {
	select {
	case workbookSlots <- struct{}{}:
		defer func() { <-workbookSlots }()
	default:
		busy := problem.Throttled(10 * time.Second)
		busy.Message = "other xlsx exports are running; wait for one to finish, or export CSV"
		return busy
	}
	book := &workbook{file: excelize.NewFile(), lang: lang}
	defer func() { err = errors.Join(err, book.file.Close()) }()
	if err := book.addStyles(); err != nil {
		return err
	}
	if err := book.openSheet(); err != nil {
		return err
	}
	for row, err := range lines {
		if err == nil && book.rows == limit {
			err = problem.Invalid("endDate", "an Excel sheet holds %d rows; export fewer days, or CSV", limit)
		}
		if err == nil {
			err = book.add(cells(row, lang))
		}
		if err != nil {
			return err
		}
	}
	if err := book.stream.Flush(); err != nil {
		return err
	}
	// Left to itself, excelize builds the whole archive in memory before it writes a byte.
	book.file.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(w) })
	return book.file.Write(io.Discard)
}

func (b *workbook) addStyles() error {
	const thousands = 3 // the built-in #,##0
	var headingErr, wonErr, timeErr error
	b.headingStyle, headingErr = b.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	b.wonStyle, wonErr = b.file.NewStyle(&excelize.Style{NumFmt: thousands})
	b.timeStyle, timeErr = b.file.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd hh:mm:ss")})
	return errors.Join(headingErr, wonErr, timeErr)
}

func (b *workbook) openSheet() (err error) {
	name := sheetName.For(b.lang)
	if err := b.file.SetSheetName(b.file.GetSheetName(0), name); err != nil {
		return err
	}
	if b.stream, err = b.file.NewStreamWriter(name); err != nil {
		return err
	}
	for i, column := range columns {
		if err := b.stream.SetColWidth(i+1, i+1, column.width); err != nil {
			return err
		}
	}
	if err := b.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	return b.stream.SetRow("A1", headings(b.lang), excelize.RowOpts{StyleID: b.headingStyle})
}

func (b *workbook) add(line []any) error {
	for i, cell := range line {
		switch cell := cell.(type) {
		case int64:
			line[i] = excelize.Cell{StyleID: b.wonStyle, Value: cell}
		case time.Time:
			line[i] = excelize.Cell{StyleID: b.timeStyle, Value: cell}
		case string:
			if cell == "" {
				line[i] = nil
			}
		}
	}
	b.rows++
	return b.stream.SetRow("A"+strconv.Itoa(b.rows+1), line)
}
