package config

// SignInPath is followed by a forge's name, such as "gitea". The forge sends a reader back there after signing in.
const SignInPath = "/reviews/sign-in/"

// SignInURL is the redirect address to register with the forge's OAuth application.
func SignInURL(publicURL, forge string) string { return publicURL + SignInPath + forge }

func checkClient(forge, id, secret string) error {
	return require((id == "") == (secret == ""),
		"signing in needs both LEADLINE_"+forge+"_CLIENT_ID and LEADLINE_"+forge+"_CLIENT_SECRET")
}
