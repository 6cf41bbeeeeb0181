// A --reader for values that Jackson wrote with class tags, as Spring's
// GenericJackson2JsonRedisSerializer does. Give it your application's own mapper and classes:
//
//   reader = "java -cp app.jar:'lib/*' JacksonReader.java"

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

public class JacksonReader {
    public static void main(String[] args) throws Exception {
        ObjectMapper mapper = new ObjectMapper().findAndRegisterModules();
        mapper.activateDefaultTyping(mapper.getPolymorphicTypeValidator(),
                ObjectMapper.DefaultTyping.NON_FINAL, JsonTypeInfo.As.PROPERTY);
        BufferedReader values = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String value; (value = values.readLine()) != null; ) {
            try {
                mapper.readValue(value, Object.class);
                System.out.println("ok");
            } catch (Exception refusal) {
                // An answer is one line.
                System.out.println(refusal.toString().replaceAll("\\s+", " "));
            }
        }
    }
}
