// Package bank knows Korean banks by the codes that Toss uses, and account numbers as people type them.
package bank

import (
	"regexp"
	"strings"

	"github.com/hanbeon-pay/hanbeon/internal/typed"
)

type bank struct {
	code, name string
	// Other names, and the three-digit clearing codes, which are not always Toss's with a zero in front.
	aliases string
}

var banks = []bank{
	{"02", "KDB산업은행", "002 산업 한국산업 KDB KDBBANK"},
	{"03", "IBK기업은행", "003 기업 중소기업 IBK"},
	{"06", "KB국민은행", "004 04 006 국민 KB KOOKMIN KBKOOKMIN"},
	{"07", "Sh수협은행", "007 수협 SUHYEOP SUHYUP"},
	{"11", "NH농협은행", "011 농협 NH NONGHYEOP NONGHYUP"},
	{"12", "지역농축협", "012 단위농협 지역농협 농축협 LOCALNONGHYEOP"},
	{"20", "우리은행", "020 WOORI"},
	{"23", "SC제일은행", "023 제일 SC STANDARDCHARTERED"},
	{"27", "씨티은행", "027 한국씨티 시티 CITI"},
	{"31", "iM뱅크", "031 대구 DGB대구 아이엠 IM DGB DAEGU"},
	{"32", "부산은행", "032 BNK부산 BUSAN"},
	{"34", "광주은행", "034 GWANGJU"},
	{"35", "제주은행", "035 JEJU"},
	{"37", "전북은행", "037 JEONBUK"},
	{"39", "경남은행", "039 BNK경남 KYONGNAM"},
	{"45", "새마을금고", "045 새마을 MG새마을금고 SAEMAUL"},
	{"48", "신협", "048 SHINHYUP SHINHYEOP"},
	{"50", "저축은행", "050 저축은행중앙회 SAVING"},
	{"54", "HSBC", "054 홍콩상하이"},
	{"64", "산림조합", "064 SANLIM"},
	{"71", "우체국", "071 우체국예금보험 POST"},
	{"81", "하나은행", "081 KEB하나 HANA KEBHANA"},
	{"88", "신한은행", "088 SHINHAN"},
	{"89", "케이뱅크", "089 K뱅크 KBANK"},
	{"90", "카카오뱅크", "090 카뱅 KAKAO"},
	{"92", "토스뱅크", "092 TOSS"},
}

var (
	codeByName    = indexBanks()
	securitiesRow = regexp.MustCompile(`^S[0-9A-Z]$`)
	accountDigits = regexp.MustCompile(`^[0-9]{6,20}$`)
)

func indexBanks() map[string]string {
	index := map[string]string{}
	for _, b := range banks {
		for _, name := range append(strings.Fields(b.aliases), b.code, b.name) {
			index[fold(name)] = b.code
		}
	}
	return index
}

// Code returns Toss's code for a bank given by code, Korean name or English name.
func Code(text string) (string, bool) {
	name := fold(text)
	if code, ok := codeByName[name]; ok {
		return code, true
	}
	return name, securitiesRow.MatchString(name)
}

// Name returns a bank's Korean name, or the code itself if it is not listed.
func Name(code string) string {
	for _, b := range banks {
		if b.code == code {
			return b.name
		}
	}
	return code
}

// AccountNumber returns the digits of a typed account number.
func AccountNumber(text string) (string, bool) {
	digits := typed.Squeeze(text)
	return digits, accountDigits.MatchString(digits)
}

// Mask hides all but the last four digits of an account number.
func Mask(number string) string {
	hidden := max(len(number)-4, len(number)/2)
	return strings.Repeat("*", hidden) + number[hidden:]
}

func fold(name string) string {
	name = strings.ToUpper(typed.Squeeze(name))
	for _, suffix := range []string{"은행", "뱅크", "BANK"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}
