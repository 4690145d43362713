//go:build e2e

package replay_test

import (
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

// .NET 10 keeps the array in Sum on the stack, and .NET 9 does not.
const program = `using System;
using System.Runtime.CompilerServices;

static class Program {
    static readonly int Salt = new Random().Next(1000, 200000);
    static Program() {}
    [MethodImpl(MethodImplOptions.NoInlining)] static int Salted(int x) => x ^ Salt;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Sum(int[] a) { int s = 0; foreach (var x in new[] {a[0], a[1]}) s += x / 7; return s; }
    static void Main() => Console.WriteLine(Salted(Salt) + Sum(new[] {1, 20}));
}
`

func TestDotnet(t *testing.T) {
	sdk := harness.Installed(t, "dotnet-sdk/lib/dotnet")
	root := func(version string) string { return harness.Installed(t, "dotnet-"+version+"/lib/dotnet") }
	with := func(version string, args ...string) []string {
		return append(args, "--toolchain", root(version), "--tool", "sdk="+sdk)
	}
	const sum, salted = "p.cs:Program:Sum(int[]):int", "p.cs:Program:Salted(int):int"
	d := harness.New(t, files{"p.cs": program})
	d.Stressgate(with("9.0.3", "record", "-o", "p.sgc", "p.cs")...).Exits(0).Prints("Salted(int):int: not compared, because its code differs between runs")
	d = elsewhere(t, d, "p.sgc")
	d.Cells("replay", with("9.0.3", "--config", "default,minopts", "p.sgc")...).Exits(0).
		Has(sum, "default", "pass", "pass").Has(sum, "minopts", "pass", "pass").Has(salted, "default", "compiled", "pass")
	d.Cells("replay", with("9.0.3", "--no-shortcuts", "--filter", "Program:S", "p.sgc")...).Exits(0).Has(sum, "default", "pass", "pass")
	d.Cells("replay", with("10.0.12", "--filter", "Sum", "p.sgc")...).Exits(1).Has(sum, "default", "replay-diff", "fail")
	d.Cells("replay", with("10.0.12", "--filter", "p.cs:Program", "--base", root("9.0.3"), "--base-tool", "sdk="+sdk, "p.sgc")...).Exits(0).
		Prints("against the base, dotnet 9.0.3", "Program:Sum(int[]):int in")

	d.Stressgate(with("9.0.3", "replay", "extract", "-o", "repro", "p.sgc", sum)...).Exits(0)
	d.Shell("repro/run.sh").Exits(0).Prints("2")
	if listing := d.Read("repro/output.asm"); strings.Count(listing, "Assembly listing") != 1 || !strings.Contains(listing, "Program:Sum") {
		t.Errorf("the reproducer listed:\n%s", listing)
	}

	// A program that is already built is recorded by running it.
	d.Stressgate("record", "-o", "app.sgc", "--tool", "sdk="+sdk, "--", root("9.0.3")+"/dotnet", "repro/app/case.dll").Exits(0)
	d.Stressgate("record", "-o", "app.sgc", "--", "dotnet", "build").Exits(2)
	d = elsewhere(t, d, "app.sgc")
	d.Cells("replay", with("9.0.3", "app.sgc")...).Exits(0).Has("case.dll:Program:Sum(int[]):int", "default", "pass", "pass")
}
