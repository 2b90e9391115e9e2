package demoshop

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// api is all the client that a merchant needs.
type api struct {
	url, key string
	client   *http.Client
}

// object is a JSON request body.
type object = map[string]any

type product struct {
	ProductID string
	Name      string
	Kind      string
	Price     int64  `json:",string"`
	Stock     *int64 `json:",string"`
	Archived  bool
}

type order struct {
	OrderID          string
	OrderName        string
	CustomerID       string
	Status           string
	Amount           int64 `json:",string"`
	CreateTime       time.Time
	BuyerCancelUntil time.Time
	CheckoutURL      string
}

type apiError struct {
	status  int
	Code    string
	Message string
}

func (e *apiError) Error() string { return e.Message + " (" + e.Code + ")" }

func (a api) call(ctx context.Context, method, path string, body object, answer any) error {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return fmt.Errorf("encode %s: %w", path, err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, a.url+path, &encoded) //nolint:gosec // The host is fixed, and callers escape what they put in the path.
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+a.key)
	request.Header.Set("Content-Type", "application/json")
	response, err := a.client.Do(request) //nolint:gosec // As above.
	if err != nil {
		return err
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK {
		refusal := &apiError{status: response.StatusCode, Message: response.Status}
		_ = json.NewDecoder(response.Body).Decode(refusal) // without a body, the status is the message
		return refusal
	}
	if answer == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(answer)
}
