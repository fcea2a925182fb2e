#include "unit.h"

#include "tool/image.h"

#define BYTES(literal) ((struct slice){literal, sizeof(literal) - 1})

static void expect_size(struct slice bytes, const char *type, const char *size)
{
    json *config = json_build("{attachment:{image:{max_width:100}}}");
    struct error err = {0};

    assert_string_equal(image_type(bytes), type);
    assert_int_equal(image_check(bytes, NULL, NULL), 0);
    assert_int_equal(image_check(bytes, config, &err), -1);
    assert_non_null(strstr(err.message, size));
    for (size_t len = 0; len < bytes.len - 4; len++)
        assert_int_equal(image_check(slice_part(bytes, 0, len), NULL, NULL), -1);
    error_release(&err);
    json_free(config);
}

TEST(the_size_of_each_format_is_read_and_a_cut_header_is_refused)
{
    expect_size(BYTES("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\0\0\0\2"), "image/png", "256x2");
    expect_size(BYTES("GIF89a\0\1\2\0"), "image/gif", "256x2");
    expect_size(BYTES("\xFF\xD8\xFF\xC4\0\4\1\1\xFF\xC2\0\x11\x08\0\2\1\0"), "image/jpeg", "256x2");
    expect_size(BYTES("RIFF....WEBPVP8X........\xFF\0\0\1\0\0"), "image/webp", "256x2");
    expect_size(BYTES("RIFF....WEBPVP8L..../\xFF\x40\0\0"), "image/webp", "256x2");
    expect_size(BYTES("RIFF....WEBPVP8 ..........\0\1\2\0"), "image/webp", "256x2");
}

TEST(the_byte_limit_counts_base64)
{
    assert_int_equal(image_check_size("image/png", 3932160, NULL, NULL), 0);
    assert_int_equal(image_check_size("image/png", 3932161, NULL, NULL), -1);
    assert_int_equal(image_check_size("application/pdf", 3932161, NULL, NULL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_size_of_each_format_is_read_and_a_cut_header_is_refused),
        cmocka_unit_test(the_byte_limit_counts_base64),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
