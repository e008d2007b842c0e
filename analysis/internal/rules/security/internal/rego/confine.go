package rego

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	opa "github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/types"
)

// loaders lists the functions that load a schema's references, from the network or from files.
var loaders = []string{"json.match_schema", "json.verify_schema"}

// ofTools has the number of arguments of each function that conftest or Gatekeeper adds to Rego.
var ofTools = map[string]int{
	"parse_config": 2, "parse_config_file": 1, "parse_combined_config_files": 1, "external_data": 1,
}

// limits says what a policy may call. The compiler does not know a withheld function, so no policy can reach it.
// A call of one is renamed to a stand-in, which lets the rules that do not come to it run.
type limits struct {
	capabilities *ast.Capabilities
	// standIns has the stand-in for each withheld function.
	standIns map[string]*ast.Builtin
}

var confinement = sync.OnceValue(func() limits {
	l := limits{ast.CapabilitiesForThisVersion(), map[string]*ast.Builtin{}}
	l.capabilities.AllowNet = []string{}
	withhold := func(name string, signature *types.Function) {
		l.standIns[name] = &ast.Builtin{Name: "withheld_" + strings.ReplaceAll(name, ".", "_"), Decl: signature}
	}
	// OPA marks as nondeterministic all that reads the network, the environment, the clock or chance.
	l.capabilities.Builtins = slices.DeleteFunc(slices.Clone(l.capabilities.Builtins), func(b *ast.Builtin) bool {
		if b.Nondeterministic || slices.Contains(loaders, b.Name) {
			withhold(b.Name, b.Decl)
		}
		return l.standIns[b.Name] != nil
	})
	for name, arity := range ofTools {
		withhold(name, types.NewFunction(slices.Repeat([]types.Type{types.A}, arity), types.A))
	}
	for _, standIn := range l.standIns {
		l.capabilities.Builtins = append(l.capabilities.Builtins, standIn)
	}
	return l
})

// withhold renames the withheld functions in a module.
func withhold(module *ast.Module) error {
	_, err := ast.TransformRefs(module, func(ref ast.Ref) (ast.Value, error) {
		if standIn := confinement().standIns[ref.String()]; standIn != nil {
			return ast.Ref{ast.VarTerm(standIn.Name).SetLocation(ref[0].Location)}, nil
		}
		return ref, nil
	})
	return err
}

// standIns implements the stand-ins. Each ends the evaluation.
func (p *Program) standIns() (options []func(*opa.Rego)) {
	for name, standIn := range confinement().standIns {
		declared := &opa.Function{Name: standIn.Name, Decl: standIn.Decl}
		options = append(options, opa.FunctionDyn(declared, func(opa.BuiltinContext, []*ast.Term) (*ast.Term, error) {
			p.lacked = "it calls `" + name + "`, which a review does not offer"
			return nil, opa.NewHaltError(errors.New(p.lacked))
		}))
	}
	return options
}

// watchedStore notices when a policy reads data that it was not given, which the real tool may have.
type watchedStore struct {
	storage.Store
	program *Program
	known   map[string]bool
}

func newStore(p *Program, data map[string]any) *watchedStore {
	s := &watchedStore{Store: inmem.New(), program: p, known: map[string]bool{}}
	if data != nil {
		s.Store = inmem.NewFromObject(data)
	}
	for key := range data {
		s.known[key] = true
	}
	for _, module := range p.compiler.Modules {
		if root, is := module.Package.Path[1].Value.(ast.String); is {
			s.known[string(root)] = true
		}
	}
	return s
}

// Read implements storage.Store.
func (s *watchedStore) Read(ctx context.Context, txn storage.Transaction, path storage.Path) (any, error) {
	if len(path) > 0 && !s.known[path[0]] {
		s.program.lacked = "it reads `data." + path[0] + "`, which git does not show"
	}
	return s.Store.Read(ctx, txn, path)
}
