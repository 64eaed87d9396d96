package tornadonative.sdk.child;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/**
 * Runs inside TornadoVM and hands each {@code Class#method} line of its input to the SDK's own runner, which thus
 * decides what counts as passed or unsupported.
 */
public final class TestWorker {
    private static final String RUNNER = "uk.ac.manchester.tornado.unittests.tools.TornadoTestRunner";

    private TestWorker() {
    }

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        Method runner = Class.forName(RUNNER).getMethod("main", String[].class);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String test = input.readLine(); test != null; test = input.readLine()) {
            System.out.println("@@begin " + test);
            try {
                runner.invoke(null, (Object) new String[] {test});
            } catch (InvocationTargetException failure) {
                failure.getCause().printStackTrace();
            }
            System.out.printf("%n@@end %s%n", test);
        }
        // A test may have left threads running.
        System.exit(0);
    }
}
