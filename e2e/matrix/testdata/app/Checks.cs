public static class Checks
{
    public static int Expect(string got, string want)
    {
        System.Console.WriteLine("got " + got + ", want " + want);
        return got == want ? 0 : 1;
    }
}
