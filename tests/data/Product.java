package com.shop;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.util.Date;

/** An application's entity. Given rows with tabs between their cells, it prints what it caches. */
public class Product {
    public Long id;
    public String name;
    public BigDecimal price;
    public BigDecimal promotionPrice;
    public Date promotionEnds;

    public static void main(String[] rows) throws Exception {
        ObjectMapper mapper = new ObjectMapper();
        mapper.activateDefaultTyping(mapper.getPolymorphicTypeValidator(),
                ObjectMapper.DefaultTyping.NON_FINAL, JsonTypeInfo.As.PROPERTY);
        for (String row : rows) {
            String[] cell = row.split("\t");
            Product product = new Product();
            product.id = Long.valueOf(cell[0]);
            product.name = cell[1];
            product.price = new BigDecimal(cell[2]);
            if (!cell[3].equals("NULL")) {
                product.promotionPrice = new BigDecimal(cell[3]);
                product.promotionEnds = new Date(java.sql.Timestamp.valueOf(cell[4]).getTime());
            }
            System.out.println(mapper.writeValueAsString(product));
        }
    }
}
