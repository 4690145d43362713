static class Tests
{
    static int Main() => Checks.Expect(Frames.Check(32), "fits");
}
