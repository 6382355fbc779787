//! A warm request into a reused buffer allocates nothing.

use crate::sample::{Intent, PROMPT};

#[test]
fn warm_requests_do_not_allocate() {
    let markets = || PROMPT.request().intents([(Intent::Markets, 0.9)]);
    let requests: [&dyn Fn() -> _; 6] = [
        &|| markets().intents([(Intent::Weather, 0.2)]),
        &|| markets().max_chars(9000),
        &|| markets().max_tokens(2000),
        &|| PROMPT.request().tool("stock_query.quote"),
        &|| {
            PROMPT
                .request()
                .query("chicken stock, or an umbrella？明天呢 ﷺ người getInvoices")
        },
        &|| PROMPT.request().full(),
    ];
    let mut buffer = PROMPT.buffer();
    let allocations = requests.map(|request| {
        let mut work = || {
            request().render_into(&mut buffer).unwrap();
            assert!(buffer.tokens() > 0);
        };
        work();
        allocation_counter::measure(work).count_total
    });
    assert_eq!(allocations, [0; 6]);
}
