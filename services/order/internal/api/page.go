package api

import (
	"encoding/base64"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

const (
	defaultPageSize = 50
	maxPageSize     = 500
)

type pagedRequest interface {
	GetPageSize() int32
	GetPageToken() string
}

// page is the part of a list that a request asks for: size rows, from after the one whose key is cursor.
type page struct {
	size   int
	cursor string
}

func pageOf(request pagedRequest) (page, error) {
	cursor, err := base64.RawURLEncoding.DecodeString(request.GetPageToken())
	if _, fault := inspectValue(string(cursor)); err != nil || fault != "" {
		return page{}, errPageToken()
	}
	size := min(int(request.GetPageSize()), maxPageSize)
	if size == 0 {
		size = defaultPageSize
	}
	return page{size, string(cursor)}, nil
}

func errPageToken() error {
	return problem.Invalid("pageToken", "it is not a nextPageToken of this list")
}

// fetch is one more than the size: the extra row shows that there is another page.
func (p page) fetch() int { return p.size + 1 }

// cut returns the page's rows as messages, and the token of the next page if there is one.
func (p page) cut[Row, Message any](rows []Row, key func(Row) string, message func(Row) Message) (messages []Message, next string) {
	if len(rows) > p.size {
		rows = rows[:p.size]
		next = base64.RawURLEncoding.EncodeToString([]byte(key(rows[p.size-1])))
	}
	return each(rows, message), next
}

func each[Row, Message any](rows []Row, message func(Row) Message) []Message {
	messages := make([]Message, len(rows))
	for i, row := range rows {
		messages[i] = message(row)
	}
	return messages
}
