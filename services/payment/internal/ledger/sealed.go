package ledger

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hanbeon-pay/hanbeon/internal/bank"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// Sealed is an encrypted value. It is opened only when needed, so a replica that
// lacks its key can still do everything else with the record.
type Sealed struct {
	KeyID string `json:"key"`
	Data  []byte `json:"data"`
}

// MaskedAccount is what may be shown of a refund account.
type MaskedAccount struct {
	BankCode string `json:"bank"`
	Number   string `json:"number"`
}

// A value opens only in the record that it was sealed for.
func sealContext(orderID string) string { return "payment/" + orderID }

func sealValue(keys *seal.Keyring, orderID string, plain []byte) *Sealed {
	return &Sealed{KeyID: keys.CurrentID(), Data: keys.Seal(plain, sealContext(orderID))}
}

// SealAccount encrypts a refund account for one order.
func SealAccount(keys *seal.Keyring, orderID string, account provider.BankAccount) *Sealed {
	plain, _ := json.Marshal(account) // Strings always encode.
	return sealValue(keys, orderID, plain)
}

// KeepSecrets saves what only some replies carry. A later reply without them takes nothing away.
func (r *Record) KeepSecrets(keys *seal.Keyring, a *Attempt, payment *provider.Payment) {
	if payment == nil || !r.Owns(a, payment) {
		return
	}
	if a.Secret == nil && payment.Secret != "" {
		a.Secret = sealValue(keys, r.OrderID, []byte(payment.Secret))
	}
	if account := payment.RefundAccount; a.RefundAccount == nil && account != nil && !a.AccountErased {
		a.RefundAccount = SealAccount(keys, r.OrderID, *account)
		a.MaskedRefundAccount = MaskedAccount{BankCode: account.BankCode, Number: strings.ToValidUTF8(bank.Mask(account.Number), "")}
		r.Marked = r.Marked || a.State != Pending
	}
}

// EraseAccounts forgets the refund accounts of the intents that are over and, unless keepSaved, those from the payment window.
func (r *Record) EraseAccounts(keepSaved bool) {
	for _, in := range r.Intents {
		if in.State != Pending {
			in.RefundAccount = nil
		}
	}
	for _, a := range r.Attempts {
		if a.RefundAccount != nil && !keepSaved {
			a.RefundAccount, a.MaskedRefundAccount, a.AccountErased, r.Marked = nil, MaskedAccount{}, true, true
		}
	}
}

// RefundAccount opens the account that an intent pays into. It is nil unless one must be sent.
func (r *Record) RefundAccount(keys *seal.Keyring, in *Intent) (*provider.BankAccount, error) {
	a := r.Attempt(in.PaymentKey)
	sealed := cmp.Or(in.RefundAccount, a.RefundAccount)
	// Sent without an account, a close cannot refund a deposit that gets there first.
	if in.Close || a.Payment.Method != provider.VirtualAccount || sealed == nil {
		return nil, nil
	}
	plain, err := keys.Open(sealed.Data, sealContext(r.OrderID))
	if err != nil {
		return nil, fmt.Errorf("open the refund account: %w", err)
	}
	account := new(provider.BankAccount)
	return account, json.Unmarshal(plain, account)
}

// Reseal moves every sealed value to the current key.
func (r *Record) Reseal(keys *seal.Keyring) error {
	for _, sealed := range r.sealed() {
		if sealed.KeyID == keys.CurrentID() {
			continue
		}
		plain, err := keys.Open(sealed.Data, sealContext(r.OrderID))
		if err != nil {
			return fmt.Errorf("open a value under key %s: %w", sealed.KeyID, err)
		}
		*sealed = *sealValue(keys, r.OrderID, plain)
	}
	return nil
}

// SealedUnder names the keys that the record's values are sealed under, or is empty.
func (r *Record) SealedUnder() string {
	var keyIDs []string
	for _, sealed := range r.sealed() {
		keyIDs = append(keyIDs, sealed.KeyID)
	}
	slices.Sort(keyIDs)
	return strings.Join(slices.Compact(keyIDs), ",")
}

func (r *Record) sealed() []*Sealed {
	var all []*Sealed
	for _, a := range r.Attempts {
		all = append(all, a.Secret, a.RefundAccount)
	}
	for _, in := range r.Intents {
		all = append(all, in.RefundAccount)
	}
	return slices.DeleteFunc(all, func(sealed *Sealed) bool { return sealed == nil })
}
