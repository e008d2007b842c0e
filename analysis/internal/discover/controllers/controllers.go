// Package controllers plugs each GitOps tool into discovery, in a file of its own.
// How a tool plans and renders its owners is under render.
package controllers

import "github.com/leadline-bot/leadline/analysis/internal/discover"

// All lists the tools. Where a root holds owners of several, the first one names its cluster.
var All = []discover.Controller{argoCD{}, fluxCD{}, helmfileTool{}}
