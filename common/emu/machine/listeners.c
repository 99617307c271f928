/* Starts and ends a run's listeners at each worker. */
#include "machine/internal.h"

static void list_takers(Worker *worker) {
    Subscribers *subscribers = &worker->subscribers;
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        AccessTaker *next = subscribers->of_accesses[is_shared];
        FOR_EACH_LANE (i, is_shared ? subscribers->accessed_shared : subscribers->accessed)
            *next++ = (AccessTaker){subscribers->events[i]->accessed, worker->selves[i]};
    }
    FlowTaker *next = subscribers->of_flows;
    FOR_EACH_LANE (i, subscribers->flowed)
        *next++ = (FlowTaker){subscribers->events[i]->flowed, worker->selves[i]};
}

void listeners_start(Worker *worker) {
    const Listeners *listeners = &worker->run->listeners;
    Subscribers *subscribers = &worker->subscribers;
    for (unsigned listener = 0; listener < listeners->count; listener++) {
        const Events *events = subscribers->events[listener] = listeners->items[listener].events;
        void *context = listeners->items[listener].context;
        subscribers->always_watching |= events->watches_always << listener;
        subscribers->accessed_shared |= (events->accessed && !events->ignores_shared) << listener;
#define SUBSCRIBE(event) subscribers->event |= (events->event != NULL) << listener;
        WORKER_EVENTS(SUBSCRIBE)
        worker->selves[listener] =
            events->worker_started ? events->worker_started(context, worker) : context;
    }
    list_takers(worker);
}

void listeners_end(Worker *worker) {
    for (unsigned listener = 0; listener < worker->run->listeners.count; listener++)
        if (worker->subscribers.events[listener]->worker_ended)
            worker->subscribers.events[listener]->worker_ended(worker->selves[listener], worker);
}

void warp_watch(Warp *warp, const Events *events, bool is_watched) {
    const Worker *worker = warp->worker;
    for (unsigned listener = 0; listener < worker->run->listeners.count; listener++)
        if (worker->subscribers.events[listener] == events)
            warp->watchers = (warp->watchers & ~(1U << listener)) | is_watched << listener;
}
