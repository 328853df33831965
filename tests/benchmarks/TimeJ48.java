// java -cp weka.jar TimeJ48.java TABLE.csv: prints the least seconds of three, the JVM warm.
public class TimeJ48 {
    public static void main(String[] given) throws Exception {
        var loader = new weka.core.converters.CSVLoader();
        loader.setSource(new java.io.File(given[0]));
        var data = loader.getDataSet();
        data.setClassIndex(data.numAttributes() - 1);
        double least = Double.MAX_VALUE;
        for (int run = 0; run < 3; run++) {
            long start = System.nanoTime();
            new weka.classifiers.trees.J48().buildClassifier(data);
            least = Math.min(least, (System.nanoTime() - start) / 1e9);
        }
        System.out.print(least);
    }
}
