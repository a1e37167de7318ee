/* Runs a script on several threads at once, request after request, as a threaded server such as FrankenPHP does.
 *
 *   host SCRIPT WAVES THREADS REQUESTS
 *
 * Each wave has new threads. The script is given THREAD, a number, and at the end of each wave is run once more on
 * the main thread, with THREAD set to -1. */

#include <pthread.h>
#include <sapi/embed/php_embed.h>

static const char *script;
static int requests;

static void serve(zend_long thread)
{
    if (php_request_startup() == FAILURE) {
        abort();
    }
    SG(headers_sent) = 1;
    SG(request_info).no_headers = 1;
    zend_register_long_constant(ZEND_STRL("THREAD"), thread, CONST_CS, PHP_USER_CONSTANT);
    zend_file_handle file;
    zend_stream_init_filename(&file, script);
    php_execute_script(&file);
    zend_destroy_file_handle(&file);
    php_request_shutdown(NULL);
}

static void *work(void *thread)
{
    ts_resource(0);
    for (int request = 0; request < requests; request++) {
        serve((intptr_t) thread);
    }
    ts_free_thread();
    return NULL;
}

int main(int count, char **arguments)
{
    if (count != 5 || php_embed_init(1, arguments) == FAILURE) {
        return 2;
    }
    script = arguments[1];
    requests = atoi(arguments[4]);
    int waves = atoi(arguments[2]), size = atoi(arguments[3]);
    pthread_t threads[size];
    /* The embed SAPI starts a request of its own, and expects one at its end. */
    php_request_shutdown(NULL);
    for (int wave = 0; wave < waves; wave++) {
        for (intptr_t index = 0; index < size; index++) {
            if (pthread_create(&threads[index], NULL, work, (void *) (wave * size + index))) {
                abort();
            }
        }
        for (int index = 0; index < size; index++) {
            pthread_join(threads[index], NULL);
        }
        serve(-1);
    }
    php_request_startup();
    php_embed_shutdown();
    return 0;
}
