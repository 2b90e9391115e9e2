package sheet

import (
	"bufio"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

// Without a byte order mark, Excel reads a CSV file in the system's code page and garbles Korean.
const byteOrderMark = "\uFEFF"

func writeCSV(w io.Writer, lang locale.Lang, lines rows) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	_, _ = buffered.WriteString(byteOrderMark) // A failure stays in the buffer until Flush.
	file := csv.NewWriter(buffered)
	file.UseCRLF = true

	record := make([]string, len(columns))
	write := func(line []any) error {
		for i, cell := range line {
			record[i] = csvField(cell)
		}
		return file.Write(record)
	}
	if err := write(headings(lang)); err != nil {
		return err
	}
	for row, err := range lines {
		if err == nil {
			err = write(cells(row, lang))
		}
		if err != nil {
			return err
		}
	}
	file.Flush()
	return buffered.Flush()
}

func csvField(cell any) string {
	switch cell := cell.(type) {
	case string:
		return inert(cell)
	case int64:
		return strconv.FormatInt(cell, 10)
	case time.Time:
		return cell.Format(time.DateTime)
	default:
		return ""
	}
}

// inert puts an apostrophe before text that a spreadsheet would run as a formula.
func inert(text string) string {
	if strings.IndexAny(strings.TrimLeftFunc(text, unicode.IsSpace), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
