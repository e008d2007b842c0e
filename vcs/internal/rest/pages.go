package rest

// Pages gathers a listing. fetch returns one page, counted from 1, and the number
// of the next, or 0 after the last.
func Pages[T any](fetch func(page int) (items []T, next int, err error)) ([]T, error) {
	var all []T
	for page := 1; ; {
		items, next, err := fetch(page)
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if next <= page {
			return all, nil
		}
		page = next
	}
}
