// Package shop prices orders for a small web shop. All amounts are in cents.
package shop

import "fmt"

const (
	shippingFee      = 500
	freeShippingFrom = 5000
)

// Total returns what the customer pays for goods worth subtotal.
func Total(subtotal int) int {
	return subtotal + Shipping(subtotal)
}

// Shipping returns the delivery charge. Orders of $50 or more ship free.
func Shipping(subtotal int) int {
	if subtotal > freeShippingFrom {
		return 0
	}
	return shippingFee
}

// Banner returns the line shown above the cart.
func Banner(subtotal int) string {
	missing := freeShippingFrom - subtotal
	if missing <= 0 {
		return "Your order ships free!"
	}
	return fmt.Sprintf("Add $%d.%02d for free shipping", missing/100, missing%100)
}
