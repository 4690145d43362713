using System.Runtime.CompilerServices;

public static class Frames
{
    // With optimisation, .NET 8.0.0 takes the second comparison to be true.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Check(int size)
    {
        char[] frame = new char[size];
        int payload = frame.Length - 4;
        if (size < 0 || frame.Length - payload < 0) return "overrun";
        return "fits";
    }
}
