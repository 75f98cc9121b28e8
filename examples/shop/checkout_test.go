package shop

import "testing"

func TestSmallOrderPaysShipping(t *testing.T) {
	if got := Total(1200); got != 1700 {
		t.Errorf("Total(1200) = %d, want 1700", got)
	}
}

func TestLargeOrderShipsFree(t *testing.T) {
	if got := Total(8000); got != 8000 {
		t.Errorf("Total(8000) = %d, want 8000", got)
	}
}

func TestBannerNamesTheMissingAmount(t *testing.T) {
	if got, want := Banner(4000), "Add $10.00 for free shipping"; got != want {
		t.Errorf("Banner(4000) = %q, want %q", got, want)
	}
}

func TestBannerAnnouncesFreeShipping(t *testing.T) {
	if got, want := Banner(8000), "Your order ships free!"; got != want {
		t.Errorf("Banner(8000) = %q, want %q", got, want)
	}
}
