package llvm

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/yamlfile"
)

// stress is what a configuration's recipes add up to.
type stress struct {
	// clang, opt and llc are flags for those tools.
	clang, opt, llc []string
	// passes replace the usual optimiser.
	passes []string
	// optimiseIR sends IR cases through the passes too.
	optimiseIR bool
	// profiled makes up a heap profile, and generates code through ThinLTO.
	profiled bool
	// library applies all this to the support runtime.
	library bool
}

var optionNames = []string{"clang", "opt", "passes", "shuffle", "seed", "optimise-ir", "heap-profile", "since"}

// shuffled stands among a recipe's passes for those of its "shuffle" option, in a seeded order.
const shuffled = "{shuffle}"

func (s *stress) add(r config.Recipe, major int) error {
	seed := strings.Join(r.Options["seed"], "")
	random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed))))
	// choose takes one of the alternatives in "a|b", where an empty one leaves the flag out.
	choose := func(words []string) (chosen []string) {
		for _, word := range words {
			alternatives := strings.Split(word, "|")
			if word = alternatives[random.IntN(len(alternatives))]; word != "" {
				chosen = append(chosen, word)
			}
		}
		return chosen
	}
	if err := checkFlags(strings.Split(strings.Join(slices.Concat(r.Flags, r.Options["clang"], r.Options["opt"]), "|"), "|")); err != nil {
		return fmt.Errorf("%s: %w", r.Pos, err)
	}
	s.llc, s.library = append(s.llc, choose(r.Flags)...), s.library || r.Library
	for _, name := range slices.Sorted(maps.Keys(r.Options)) {
		values := r.Options[name]
		value := strings.Join(values, " ")
		var err error
		switch name {
		case "seed", "shuffle":
		case "clang":
			s.clang = append(s.clang, choose(values)...)
		case "opt":
			s.opt = append(s.opt, choose(values)...)
		case "passes":
			for _, pass := range choose(values) {
				order := slices.Clone(r.Options["shuffle"])
				random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
				s.passes = append(s.passes, strings.ReplaceAll(pass, shuffled, strings.Join(order, ",")))
			}
		case "optimise-ir":
			err = turnOn(&s.optimiseIR, value)
		case "heap-profile":
			err = turnOn(&s.profiled, value)
		case "since":
			var since int
			if since, err = strconv.Atoi(value); err == nil && major < since {
				return unsupported("it needs LLVM %d or later", since)
			}
		default:
			return fmt.Errorf("%s: %w", r.Pos, yamlfile.Unknown("llvm option", name, optionNames))
		}
		if err != nil {
			return fmt.Errorf("%s: option %s cannot be %q; \"since\" is a major version, and the others are true or false", r.Pos, name, value)
		}
	}
	return nil
}

func turnOn(setting *bool, value string) error {
	on, err := strconv.ParseBool(value)
	*setting = *setting || on
	return err
}

// evasion matches a flag that turns a verifier off, runs only part of the back end, or reads flags
// from a file, on its own or inside one that is passed along, such as -mllvm=.
var evasion = lazy.Regexp(`^@|^(?:-(?:mllvm|Xclang)=|-W[a-z],(?:.*,)?)?(?:@|--?(?:` +
	`(?:disable|f?no)-[\w-]*verif|verify-[\w-]+=(?:0|(?i:false))$|(?:start|stop)-(?:before|after)|run-pass|config\b))`)

func checkFlags(flags []string) error {
	if i := slices.IndexFunc(flags, evasion().MatchString); i >= 0 {
		return fmt.Errorf("flag %q could keep code from the verifiers, which nothing may turn off; remove it", flags[i])
	}
	return nil
}
